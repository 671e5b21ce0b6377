#include "core/release/attach.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <list>

#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/values.hpp"
#include "core/release/model_file.hpp"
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
    const Release release = read_release(path);
    if (release.weights.empty() && (!release.is_folder || release.configs.empty())) {
      throw Error(
          Failure::data,
          printable(path) + (release.is_folder ? " contains no weights and no Hugging Face, timm or open_clip config"
                                               : " is part of a release; attach to its folder or its weights"));
    }
    warn(record_.caveats());
    warn(value_warnings(record_));
    warn(release.formula_warnings);
    for (const Config& config : release.configs) {
      if (!release.is_baked()) update(config);
    }
    for (const Statement& statement : release.foreign)
      warn_if_different(statement, "pixstat does not rewrite this format");
    if (release.is_folder) {
      for (const FoundRecord& found : release.records) {
        if (found.statement.where == folder_record_name) continue;
        if (found.statement.record->baked && !agree(found.statement, ours_, record_.unit()))
          throw baked_otherwise(found.statement.where);
        warn_if_different(found.statement, "attach to that file too");
      }
      if (release.weights.empty())
        result_.warnings.emplace_back("the folder contains no weights, so the record has no hash of them");
      record_.weights_sha256 = hash_weights(release.weights);
      write_record_file(join_path(path, folder_record_name));
    } else {
      attach_to_file(ModelFile(path));
    }
    commit_all(files_);
    return std::move(result_);
  }

 private:
  /// Returns whether the numbers differ.
  bool warn_if_different(const Statement& stated, std::string_view remedy) {
    if (agree(stated, ours_, record_.unit())) return false;
    result_.warnings.push_back(
        printable(fmt::format("{} says {}, and the dataset has {}. The model may have been trained with the existing "
                              "numbers, so they are kept; {}",
                              stated.where, stated.text(), ours_.text(), remedy)));
    return true;
  }

  void warn(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
      if (std::count(result_.warnings.begin(), result_.warnings.end(), warning) == 0)
        result_.warnings.push_back(warning);
    }
  }

  void update(const Config& config) {
    const auto& stated = config.statement();
    if (stated && !options_.force && (warn_if_different(*stated, "--force replaces it") || stated->is_complete()))
      return;
    const double divisor = config.divisor(record_);
    warn(record_.warnings(divisor));
    const std::optional<std::string> text = config.with(record_);
    if (!text) return;
    const std::string_view name = name_in(config.path());
    if (!stated) {
      warn({fmt::format(
          "{} had no mean and std, so loaders used their defaults; a model that was trained with those needs them back",
          name)});
    }
    if (const size_t channels = record_.channels.size(); config.channels().value_or(channels) != channels) {
      warn({fmt::format("{} was for {} channels, and the dataset has {}{}", name, config.channels().value(), channels,
                        channels == 1 ? "; if the model receives gray images as RGB, scan with --color rgb" : "")});
    }
    const Statement after{"", record_.mean(divisor), record_.safe_std(divisor), divisor};
    change({config.path(), stated ? stated->text() : "", after.text()},
           [&](const AtomicFileWriter& file) { file.write(as_bytes(*text)); });
  }

  void attach_to_file(const ModelFile& model) {
    Sha256 hash;
    model.add_weights(hash);
    record_.weights_sha256 = hash.finish();
    if (!model.holds_record()) return write_record_file(model.sidecar_path());

    const auto& old = model.record_text();
    record_.baked = model.is_baked();
    if (record_.baked &&
        !(old && agree(statement_of("", read_normalization(*old, "its record")), ours_, record_.unit()))) {
      throw baked_otherwise(model.path());
    }
    const std::string text = record_of(record_).dump();
    if (text != old)
      change_record(model.path(), old, [&](const AtomicFileWriter& file) { model.write_with(text, file); });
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
    change({path, old ? described(read_normalization(*old, "its record")) : "", described(record_)}, write);
  }

  void change(Change change, const Write& write) {
    if (!options_.dry_run) write(files_.emplace_back(change.path));
    result_.changes.push_back(std::move(change));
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
