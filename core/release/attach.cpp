#include "core/release/attach.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <list>
#include <map>

#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/decoders.hpp"
#include "core/export/geometry.hpp"
#include "core/export/record.hpp"
#include "core/export/values.hpp"
#include "core/release/card.hpp"
#include "core/release/feed.hpp"
#include "core/release/inputs.hpp"

namespace pixstat {
namespace {

Error baked_otherwise(const std::string& model) {
  return {Failure::data, printable(model) + " has different numbers baked in; bake the original model again"};
}

class Attacher {
 public:
  Attacher(Normalization normalization, const AttachOptions& options)
      : record_(std::move(normalization)), options_(options) {
    if (record_.origin.empty()) record_.origin = dataset_origin;
  }

  Attached attach(const std::string& path) {
    Sha256 hash;
    release_ = read_release(path, &hash);
    release_.require_readable();
    if (release_.weights.empty() && (!release_.is_folder || release_.configs.empty())) {
      throw Error(
          Failure::data,
          printable(path) + (release_.is_folder ? " contains no weights and no Hugging Face, timm or open_clip config"
                                                : " is part of a release; attach to its folder or its weights"));
    }
    const ModelFile* const holder = release_.file && release_.file->holds_record() ? release_.file.get() : nullptr;
    const std::string record_path = release_.is_folder ? join_path(path, folder_record_name) : path + sidecar_ending;
    const std::optional<std::string> old = holder != nullptr ? holder->record_text() : read_small_file(record_path);
    if (old) old_inputs_ = read_inputs(*old, "the record of " + printable(path));
    if (holder == nullptr && old && !options_.force && old_inputs_.front().weights_sha256.empty()) {
      throw Error(Failure::data, printable(record_path) +
                                     " is a whole document, which the record would replace; move it, or add --force");
    }
    describe_input();
    check_baked(path, holder != nullptr);
    if (release_.is_folder && release_.weights.empty())
      warn({"the folder contains no weights, so the record has no hash of them"});

    if (holder != nullptr) {
      write_into(*holder);
    } else {
      inputs_.front().weights_sha256 = release_.is_folder ? hash.finish() : hash_weights(release_.weights);
      const std::string text = json_text(record_of(inputs_));
      if (text != old) change_record(record_path, [&](const AtomicFileWriter& file) { file.write(as_bytes(text)); });
    }
    update_card(release_.is_folder ? path : std::filesystem::path(path).parent_path().string());
    commit_all(files_);
    return std::move(result_);
  }

 private:
  /// Names the input, updates the configs, and makes the record's inputs.
  void describe_input() {
    release_.check_input(record_.input);
    if (record_.input.empty()) record_.input = input_that_fits(release_, record_.channels.size());
    const bool takes_one_input = release_.inputs.size() == 1 && !release_.is_folder;
    inputs_ = with_input(old_inputs_, record_, takes_one_input);
    Normalization& own = *std::ranges::find(inputs_, record_.input, &Normalization::input);
    warn(record_.warnings(record_.scale));
    warn(value_warnings(record_, {.clips = release_.clips(record_.input)}));
    for (const Finding& doubt : release_.doubts) warn({doubt.message});
    // A config has room for one input.
    const bool has_loader = !release_.normalizes_itself && &own == &inputs_.front() && update_all(release_.configs);
    for (const Statement& statement : release_.statements(record_.input)) {
      if (statement.is_inside_model() && !statement.record)
        warn_if_different(statement, ours(), "pixstat does not change a model's own numbers");
      if (statement.by == AppliedBy::nothing) warn_if_different(statement, ours(), "pixstat does not change that text");
    }
    const bool has_own_loader = std::ranges::count(release_.builtin, AppliedBy::loader, &Statement::by) > 0;
    for (const Statement& statement : release_.builtin) {
      if (statement.by == AppliedBy::loader)
        warn_if_different(statement, ours(), "pixstat does not rewrite this format");
    }
    const FeedAdvice feed = feed_of(release_, record_.input, &record_, has_loader || has_own_loader);
    own.feed = result_.feed = feed.sentence;
    own.normalizes_itself = feed.normalizes_itself;
    own.baked = !release_.is_folder && std::ranges::any_of(release_.inputs, [&](const ModelInput& input) {
      return input.is_baked && (record_.input.empty() || input.name == record_.input);
    });
    if (!feed.normalizes_itself && !has_loader && !has_own_loader) {
      warn(
          {"no loader reads pixstat's record, so whoever loads this model must normalize by hand. To make the model do "
           "it, start it with pixstat.torch.Normalization, or use pixstat bake for ONNX"});
    }
  }

  Statement ours() const { return statement_of("", record_); }

  /// Returns whether the numbers differ.
  bool warn_if_different(const Statement& stated, const Statement& ours, std::string_view remedy) {
    if (agree(stated, ours, ours.record.value().unit())) return false;
    result_.warnings.push_back(printable(
        fmt::format("{} says {}, and the new numbers are {}. The model may have been trained with the existing "
                    "numbers, so they are kept; {}",
                    stated.place(), stated.text(), ours.text(), remedy)));
    return true;
  }

  /// `is_holder` if the record goes into the file whose own record this may be.
  void check_baked(const std::string& path, bool is_holder) {
    bool has_same = false;
    for (const FoundRecord& found : release_.records) {
      const Statement& other = found.statement;
      if (!other.is_for(record_.input)) continue;
      const bool agrees = agree(other, ours(), record_.unit());
      has_same = has_same || agrees;
      if (other.record->baked && !agrees) throw baked_otherwise(release_.is_folder ? other.where : path);
      if (release_.is_folder && other.where != folder_record_name)
        warn_if_different(other, ours(), "attach to that file too");
    }
    if (is_holder && !has_same && std::ranges::find(inputs_, record_.input, &Normalization::input)->baked)
      throw baked_otherwise(path);
  }

  void warn(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
      if (std::count(result_.warnings.begin(), result_.warnings.end(), warning) == 0)
        result_.warnings.push_back(warning);
    }
  }

  /// Returns whether one of them normalizes afterwards.
  bool update_all(const std::vector<Config>& configs) {
    const bool has_needed = !std::ranges::all_of(configs, &Config::is_optional);
    std::map<std::string, std::string> texts;
    for (const Config& config : configs) {
      if (!config.write || (config.is_optional && has_needed)) continue;
      const auto known = texts.find(config.path);
      if (auto text = updated(config, known != texts.end() ? known->second : config.text))
        texts[config.path] = std::move(*text);
    }
    for (const auto& [path, text] : texts) {
      if (!options_.dry_run) files_.emplace_back(path).write(as_bytes(text));
    }
    return !texts.empty() || std::ranges::any_of(configs, [](const Config& config) {
      return config.has_numbers() && config.statement.applied;
    });
  }

  void explain_keeping(const Statement& stated, const Statement& ours) {
    if (warn_if_different(stated, ours, "--force replaces them") || stated.is_complete()) return;
    warn(
        {printable(fmt::format("{} lacks a mean or a std, and pixstat does not know its loader's defaults. The model "
                               "may have been trained with those, so it is not changed; --force writes {}",
                               stated.where, ours.text()))});
  }

  /// None if the text is to stay.
  std::optional<std::string> updated(const Config& config, const std::string& text) {
    const Statement& stated = config.statement;
    if (stated.formula) warn({printable(stated.where + ": " + stated.formula->reason)});
    const bool may_keep = config.exists() && !options_.force;
    Normalization seen;
    try {
      seen = seen_through(stated.decoder, record_, "the loader of " + printable(stated.where));
    } catch (const Error& error) {
      if (!may_keep) throw;
      warn({error.what()});
      return std::nullopt;
    }
    if (may_keep) {
      explain_keeping(stated, statement_of("", seen));
      const Preprocessing& steps = record_.options.preprocessing;
      if (has_geometry(steps) && config.geometry && geometry_flags(*config.geometry) != geometry_flags(steps)) {
        warn({printable(fmt::format("{} does not {}; its own size is kept, and --force replaces it", stated.where,
                                    describe_geometry(steps)))});
      }
      return std::nullopt;
    }

    const size_t channels = seen.channels.size();
    if (const size_t taken = config.model_channels.value_or(channels);
        taken != channels && (channels != 1 || taken != 3)) {
      throw Error(Failure::data, fmt::format("the model takes {}, as its config.json says, and the dataset has {}",
                                             count_of(taken, "channel"), channels));
    }
    const double divisor = config.has_default_scale ? seen.unit() : stated.scale.value_or(seen.unit());
    warn(seen.warnings(divisor));
    const Statement after{"", seen.mean(divisor), seen.safe_std(divisor), divisor};
    std::string changed = config.write(text, after.mean, after.std, divisor);
    const std::string geometry = add_geometry(config, changed);
    if (changed == text) return std::nullopt;

    if (alters(stated.decoder, record_)) warn({eight_bits_warning("the loader of " + printable(stated.where))});
    if (!config.exists()) {
      warn({printable(stated.where) + " is new, and has these numbers; if the model was trained with its "
                                      "processor's defaults, save that processor instead"});
    }
    if (config.channels.value_or(channels) != channels) {
      warn({fmt::format("{} was for {} channels, and the dataset has {}{}", printable(stated.where), *config.channels,
                        channels,
                        channels == 1 ? "; if the model receives gray images as RGB, scan with --color rgb" : "")});
    }
    result_.changes.push_back({config.path, config.has_numbers() ? stated.text() : "", after.text() + geometry});
    return changed;
  }

  /// Returns what to add to the description of the change.
  std::string add_geometry(const Config& config, std::string& text) {
    const Preprocessing& steps = record_.options.preprocessing;
    const std::string loader = "the loader of " + printable(config.statement.where);
    if (!has_geometry(steps)) {
      if (!config.exists())
        warn({loader + " will resize to its own default size; for that of training, scan with --resize and --crop"});
      return "";
    }
    auto changed = config.write_geometry ? config.write_geometry(text, steps) : std::nullopt;
    if (!changed) {
      warn({geometry_warning(loader, steps)});
      return "";
    }
    if (const auto warning = filter_warning(loader, steps)) warn({*warning});
    text = std::move(*changed);
    return "; " + describe_geometry(steps);
  }

  void update_card(const std::string& folder) {
    const std::string path = join_path(folder, card_name);
    // The card beside a lone file may be another model's.
    std::error_code error;
    if (!options_.card && (!release_.is_folder || !std::filesystem::is_regular_file(path, error))) return;
    const std::string old = about_file(path, [&] {
      return std::filesystem::exists(path) ? read_whole(File::open(path), limits::json_file_bytes) : "";
    });
    if (!options_.card && !find_card_section(old)) return;
    const std::string text = about_file(path, [&] { return with_card_section(old, inputs_); });
    if (text == old) return;
    if (!options_.dry_run) files_.emplace_back(path).write(as_bytes(text));
    result_.changes.push_back({path, "", "its section on normalization"});
  }

  void write_into(const ModelFile& model) {
    const auto& text = model.record_text();
    // The weights are hashed while they are copied, unless it is likely that there will be no copy.
    std::string& digest = inputs_.front().weights_sha256;
    digest = old_inputs_.empty() ? "" : old_inputs_.front().weights_sha256;
    const bool may_be_current = record_of(inputs_).dump() == text;
    digest = may_be_current || options_.dry_run ? model.hash_of_weights() : "";
    if (record_of(inputs_).dump() != text)
      change_record(model.path(), [&](const AtomicFileWriter& file) { model.write_with(inputs_, file); });
  }

  void change_record(const std::string& path, const std::function<void(const AtomicFileWriter&)>& write) {
    const auto described = [&](const std::vector<Normalization>& inputs) -> std::string {
      const auto own = std::ranges::find(inputs, record_.input, &Normalization::input);
      if (own == inputs.end() && inputs.size() >= inputs_.size())
        return described_record(inputs.front(), inputs.front());
      return own == inputs.end() ? "" : described_record(*own, inputs.front());
    };
    if (!options_.dry_run) write(files_.emplace_back(path));
    result_.changes.push_back({path, described(old_inputs_), described(inputs_)});
  }

  static std::string described_record(const Normalization& input, const Normalization& first) {
    return printable(fmt::format("a record of {}{}; weights {}", statement_of("", input).text(),
                                 input.input.empty() ? "" : ", for the input " + input.input,
                                 first.weights_sha256.substr(0, 12)));
  }

  Normalization record_;
  Release release_;
  /// Those of the record that was there, and of the new one.
  std::vector<Normalization> old_inputs_;
  std::vector<Normalization> inputs_;
  AttachOptions options_;
  std::list<AtomicFileWriter> files_;
  Attached result_;
};

}  // namespace

Attached attach(const Normalization& normalization, const std::string& path, const AttachOptions& options) {
  return Attacher(normalization, options).attach(path);
}

}  // namespace pixstat
