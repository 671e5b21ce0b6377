#include "core/release/attach.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <list>
#include <map>

#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/decoders.hpp"
#include "core/export/values.hpp"
#include "core/release/release.hpp"

namespace pixstat {
namespace {

Error baked_otherwise(const std::string& model) {
  return {Failure::data, printable(model) + " has different numbers baked in; bake the original model again"};
}

class Attacher {
 public:
  Attacher(const Normalization& normalization, const AttachOptions& options)
      : record_(normalization), ours_(statement_of("", normalization)), options_(options) {
    record_.baked = false;
  }

  Attached attach(const std::string& path) {
    Sha256 hash;
    const Release release = read_release(path, &hash);
    if (release.weights.empty() && (!release.is_folder || release.configs.empty())) {
      throw Error(
          Failure::data,
          printable(path) + (release.is_folder ? " contains no weights and no Hugging Face, timm or open_clip config"
                                               : " is part of a release; attach to its folder or its weights"));
    }
    warn(record_.warnings(record_.scale));
    warn(value_warnings(record_));
    for (const Finding& doubt : release.doubts) warn({doubt.message});
    if (!release.normalizes_itself) update_all(release.configs);
    for (const Statement& statement : release.builtin)
      warn_if_different(statement, ours_, "pixstat does not rewrite this format");

    if (release.is_folder) {
      check_other_records(release);
      record_.weights_sha256 = hash.finish();
      write_record_file(join_path(path, folder_record_name));
    } else if (release.file && release.file->holds_record()) {
      write_into(*release.file);
    } else {
      record_.weights_sha256 = hash_weights(release.weights);
      write_record_file(path + sidecar_ending);
    }
    commit_all(files_);
    return std::move(result_);
  }

 private:
  /// Returns whether the numbers differ.
  bool warn_if_different(const Statement& stated, const Statement& ours, std::string_view remedy) {
    if (agree(stated, ours, ours.record.value().unit())) return false;
    result_.warnings.push_back(
        printable(fmt::format("{} says {}, and the dataset has {}. The model may have been trained with the existing "
                              "numbers, so they are kept; {}",
                              stated.where, stated.text(), ours.text(), remedy)));
    return true;
  }

  void check_other_records(const Release& release) {
    for (const FoundRecord& found : release.records) {
      if (found.statement.where == folder_record_name) continue;
      if (found.statement.record->baked && !agree(found.statement, ours_, record_.unit()))
        throw baked_otherwise(found.statement.where);
      warn_if_different(found.statement, ours_, "attach to that file too");
    }
    if (release.weights.empty()) warn({"the folder contains no weights, so the record has no hash of them"});
  }

  void warn(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
      if (std::count(result_.warnings.begin(), result_.warnings.end(), warning) == 0)
        result_.warnings.push_back(warning);
    }
  }

  void update_all(const std::vector<Config>& configs) {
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
  }

  void explain_keeping(const Statement& stated, const Statement& ours) {
    if (warn_if_different(stated, ours, "--force replaces them") || stated.is_complete()) return;
    warn({printable(
        fmt::format("{} lacks a mean or a std, and pixstat does not know its loader's defaults. The model "
                    "may have been trained with those, so it is not changed; --force writes the dataset's {}",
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
    if (changed == text) return std::nullopt;

    if (alters(stated.decoder, record_)) warn({eight_bits_warning("the loader of " + printable(stated.where))});
    if (!config.exists()) {
      warn({printable(stated.where) + " is new, and has the dataset's numbers; if the model was trained with its "
                                      "processor's defaults, save that processor instead"});
    }
    if (config.channels.value_or(channels) != channels) {
      warn({fmt::format("{} was for {} channels, and the dataset has {}{}", printable(stated.where), *config.channels,
                        channels,
                        channels == 1 ? "; if the model receives gray images as RGB, scan with --color rgb" : "")});
    }
    result_.changes.push_back({config.path, config.has_numbers() ? stated.text() : "", after.text()});
    return changed;
  }

  void write_into(const ModelFile& model) {
    const auto& text = model.record_text();
    const auto old = text ? std::optional(read_normalization(*text, "its record")) : std::nullopt;
    record_.baked = model.is_baked();
    if (record_.baked && !(old && agree(statement_of("", *old), ours_, record_.unit())))
      throw baked_otherwise(model.path());

    // The weights are hashed while they are copied, unless it is likely that there will be no copy.
    record_.weights_sha256 = old ? old->weights_sha256 : "";
    const bool may_be_current = record_of(record_).dump() == text;
    record_.weights_sha256 = may_be_current || options_.dry_run ? model.hash_of_weights() : "";
    if (record_of(record_).dump() != text)
      change_record(model.path(), text, [&](const AtomicFileWriter& file) { model.write_with(record_, file); });
  }

  void write_record_file(const std::string& path) {
    const auto old = read_json_file(path);
    if (old && !options_.force && read_normalization(*old, printable(path)).weights_sha256.empty()) {
      throw Error(Failure::data,
                  printable(path) + " is a whole document, which the record would replace; move it, or add --force");
    }
    const std::string text = json_text(record_of(record_));
    if (text != old) change_record(path, old, [&](const AtomicFileWriter& file) { file.write(as_bytes(text)); });
  }

  using Write = std::function<void(const AtomicFileWriter&)>;

  void change_record(const std::string& path, const std::optional<std::string>& old, const Write& write) {
    const auto described = [](const Normalization& record) {
      return printable(fmt::format("a record of {}; weights {}", statement_of("", record).text(),
                                   record.weights_sha256.substr(0, 12)));
    };
    if (!options_.dry_run) write(files_.emplace_back(path));
    result_.changes.push_back({path, old ? described(read_normalization(*old, "its record")) : "", described(record_)});
  }

  Normalization record_;
  Statement ours_;
  AttachOptions options_;
  std::list<AtomicFileWriter> files_;
  Attached result_;
};

}  // namespace

Attached attach(const Normalization& normalization, const std::string& path, const AttachOptions& options) {
  return Attacher(normalization, options).attach(path);
}

}  // namespace pixstat
