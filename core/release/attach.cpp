#include "core/release/attach.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <list>

#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/record.hpp"
#include "core/export/values.hpp"
#include "core/release/card.hpp"
#include "core/release/config_update.hpp"
#include "core/release/inputs.hpp"

namespace pixstat::inline release {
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
      throw Error(Failure::data,
                  printable(record_path) +
                      " is a whole document, which the record would replace; move it, or add the option force");
    }
    spread_over_channels();
    choose_input();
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
  /// One pair that was given for all channels gets as many as the model has.
  void spread_over_channels() {
    if (record_.origin != given_origin || record_.channels.size() != 1) return;
    size_t count = 1;
    if (!release_.configs.empty()) {
      const Config& config = release_.configs.front();
      count = config.model_channels.value_or(config.channels.value_or(3));
    } else if (!release_.first_channels.empty() && release_.first_channels.front().second.size() == 1) {
      count = *release_.first_channels.front().second.begin();
    }
    if (count < 2 || count > limits::bands || !record_.input.empty()) return;
    record_.channels = normalization_of(Numbers(count, record_.mean(record_.scale).front()), record_.std(record_.scale),
                                        record_.scale, record_.dtype)
                           .channels;
  }

  void choose_input() {
    release_.check_input(record_.input);
    const size_t channels = record_.channels.size();
    if (record_.input.empty()) record_.input = input_that_fits(release_.inputs, channels);
    for (const ModelInput& input : release_.inputs) {
      if (input.has_others && input.name == record_.input && input.channels > 0 &&
          !serves_channels(input.channels, channels)) {
        throw Error(Failure::data, printable(fmt::format("the input {} takes {}, and the numbers are for {}",
                                                         input.name, count_of(input.channels, "channel"), channels)));
      }
    }
    inputs_ = old_inputs_;
    own_ = put_input(inputs_, record_, release_.inputs);
    record_.input = inputs_[own_].input;
    if (inputs_.size() > 1 && old_inputs_.size() == 1 && old_inputs_.front().input.empty())
      warn({printable("the record's first input had no name, and is now called " + inputs_.front().input)});
  }

  /// Updates the configs, and completes the record with what the release then does.
  void describe_input() {
    warn(record_.warnings(record_.scale));
    warn(value_warnings(record_, {.clips = release_.clips(record_.input)}));
    for (const Finding& doubt : release_.doubts) warn({doubt.message});
    // A config has room for one input.
    if (!release_.normalizes_itself && own_ == 0) write_configs();
    for (const Statement& statement : release_.builtin) {
      if (!statement.is_for(record_.input)) continue;
      const bool differs = warn_if_different(statement, "pixstat does not change a model's own numbers");
      if (statement.by == AppliedBy::loader) loader_ = std::max(loader_, loader_that(differs));
    }
    for (const Statement& statement : release_.written) {
      if (own_ == 0) warn_if_different(statement, "pixstat does not change that text");
    }
    const FeedAdvice feed = feed_of(release_, record_.input, &record_, loader_);
    Normalization& own = inputs_[own_];
    own.feed = result_.feed = feed.sentence;
    own.normalizes_itself = feed.normalizes_itself;
    own.baked = !release_.is_folder && std::ranges::any_of(release_.inputs, [&](const ModelInput& input) {
      return input.is_baked && (record_.input.empty() || input.name == record_.input);
    });
    if (!feed.normalizes_itself && loader_ == Loader::none) {
      warn(
          {"no loader reads pixstat's record, so whoever loads this model must normalize by hand. To make the model do "
           "it, start it with pixstat.torch.Normalization, or use pixstat bake for ONNX"});
    }
  }

  Statement ours() const { return statement_of("", record_); }

  /// Returns whether the numbers differ.
  bool warn_if_different(const Statement& stated, std::string_view remedy) {
    const std::optional<std::string> warning = keeping_warning(stated, ours(), remedy);
    if (warning) warn({*warning});
    return warning.has_value();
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
      if (release_.is_folder && other.where != folder_record_name) warn_if_different(other, "attach to that file too");
    }
    if (is_holder && !has_same && inputs_[own_].baked) throw baked_otherwise(path);
  }

  void warn(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
      if (std::count(result_.warnings.begin(), result_.warnings.end(), warning) == 0)
        result_.warnings.push_back(warning);
    }
  }

  void write_configs() {
    ConfigUpdate update = update_configs(release_.configs, record_, options_.force);
    warn(update.warnings);
    loader_ = update.loader;
    result_.changes = std::move(update.changes);
    for (const auto& [path, text] : update.texts) {
      if (!options_.dry_run) files_.emplace_back(path).write(as_bytes(text));
    }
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
    const auto described = [&](const std::vector<Normalization>& inputs) {
      const Normalization& input = inputs[own_];
      return printable(fmt::format("a record of {}{}; weights {}", statement_of("", input).text(),
                                   input.input.empty() ? "" : ", for the input " + input.input,
                                   inputs.front().weights_sha256.substr(0, 12)));
    };
    if (!options_.dry_run) write(files_.emplace_back(path));
    result_.changes.push_back({path, own_ < old_inputs_.size() ? described(old_inputs_) : "", described(inputs_)});
  }

  Normalization record_;
  Release release_;
  /// Those of the record that was there, and of the new one.
  std::vector<Normalization> old_inputs_;
  std::vector<Normalization> inputs_;
  size_t own_ = 0;
  Loader loader_ = Loader::none;
  AttachOptions options_;
  std::list<AtomicFileWriter> files_;
  Attached result_;
};

}  // namespace

Attached attach(const Normalization& normalization, const std::string& path, const AttachOptions& options) {
  return Attacher(normalization, options).attach(path);
}

}  // namespace pixstat::inline release
