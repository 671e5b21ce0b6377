#include "core/release/release.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/decoders.hpp"
#include "core/release/loaders/openvino.hpp"

namespace pixstat {
namespace {

namespace fs = std::filesystem;

/// A pipeline's parts are one level down, and their exports one more.
constexpr int max_folder_depth = 2;

/// A trainer's checkpoints are releases of their own.
bool is_part_of_release(std::string_view folder) {
  return !folder.starts_with('.') && !folder.starts_with("checkpoint");
}

ReleaseFolder folder_holding_model(const std::string& path) {
  return {fs::path(path).parent_path()};
}

class ReleaseReader {
 public:
  explicit ReleaseReader(Sha256* hash) : hash_(hash) {}

  Release read(const std::string& path) {
    const fs::file_status status = about_file(path, [&] { return fs::status(path); });
    if (!fs::exists(status)) throw Error(Failure::not_found, printable(path) + " does not exist");
    const std::string name(name_in(path));
    if (fs::is_directory(status)) {
      read_top_folder(path);
    } else if (is_config_name(name)) {
      release_.configs = configs_in(folder_holding_model(path));
      std::erase_if(release_.configs, [&](const Config& config) { return name_in(config.path) != name; });
    } else if (name.ends_with(folder_record_name)) {
      add_record(read_json_file(path), path, name, {});
    } else {
      read_lone_model(path, name);
    }
    release_.normalizes_itself = !release_.weights.empty() && self_normalizing_ >= release_.weights.size();
    for (const Config& config : release_.configs) check_config(config);
    for (const Finding& doubt : release_.doubts) release_.warnings.push_back(doubt.message);
    warn_of_disagreement();
    return std::move(release_);
  }

 private:
  void add_record(const std::optional<std::string>& text, const std::string& path, const std::string& where,
                  std::vector<std::vector<std::string>> weights) {
    if (!text) return;
    const Normalization record = read_normalization(*text, "the record in " + printable(path));
    release_.records.push_back({statement_of(where, record), std::move(weights)});
  }

  void add_builtin(Builtin found, bool is_baked) {
    if (found.changes_values || is_baked) ++changing_values_;
    if ((found.changes_values && !found.statements.empty()) || is_baked) ++self_normalizing_;
    std::ranges::move(found.doubts, std::back_inserter(release_.doubts));
    for (Statement& statement : found.statements) {
      if (is_baked) statement.scale = 1;
      // A baked graph's record says the same, and more.
      const bool is_recorded =
          is_baked && !release_.records.empty() && agree(release_.records.back().statement, statement, 1, 1e-4);
      if (is_recorded) continue;
      if (found.changes_values && !is_baked) in_graphs_.push_back(release_.builtin.size());
      release_.builtin.push_back(std::move(statement));
    }
  }

  std::shared_ptr<const ModelFile> read_model(const std::string& path, const std::string& where) {
    auto model = std::make_shared<const ModelFile>(path);
    release_.weights.push_back(path);
    add_record(model->record_text(), path, where, {{path}});
    add_builtin(model->builtin(where), model->is_baked());
    add_record(read_json_file(model->sidecar_path()), model->sidecar_path(), where + sidecar_ending, {{path}});
    return model;
  }

  void read_openvino(const ReleaseFolder& folder, const std::string& name) {
    OpenVinoModel model = read_openvino_model(folder, name);
    const std::string path = model.config.path;
    const std::string weights = openvino_weights_of(path);
    add_builtin(std::move(model.graph), false);
    add_record(read_json_file(path + sidecar_ending), path + sidecar_ending,
               join_path(folder.within, name) + sidecar_ending, {{fs::exists(weights) ? weights : path}, {path}});
    release_.configs.push_back(std::move(model.config));
  }

  void read_lone_model(const std::string& path, const std::string& name) {
    if (is_openvino_model(path)) {
      read_openvino(folder_holding_model(path), name);
      release_.weights = {openvino_weights_of(path)};
    } else {
      release_.file = read_model(path, name);
    }
    for (const char* const config : {"config.json", "preprocessor_config.json", "open_clip_config.json"}) {
      if (!fs::exists(fs::path(path).replace_filename(config))) continue;
      release_.warnings.push_back(fmt::format(
          "a loader uses the configs next to this file, such as {}; name their folder to include them", config));
      break;
    }
    if (changing_values_ == 0) return;
    for (const Config& config : configs_beside(path)) check_twice(config, true);
  }

  void read_top_folder(const std::string& path) {
    release_.is_folder = true;
    const std::string record = join_path(path, folder_record_name);
    add_record(read_json_file(record), record, std::string(folder_record_name), {});
    const bool has_record = !release_.records.empty();
    read_folder({path}, 0);
    if (!has_record) return;
    std::vector<std::string> at_top = release_.weights;
    std::erase_if(at_top, [&](const std::string& file) { return file != join_path(path, name_in(file)); });
    auto& covered = release_.records.front().weights = {release_.weights};
    if (at_top != release_.weights) covered.push_back(at_top);
  }

  void read_folder(const ReleaseFolder& folder, int depth) {
    std::set<std::string> files;
    std::set<std::string> folders;
    about_file(folder.path, [&] {
      for (const auto& entry : fs::directory_iterator(folder.path)) {
        // Writing below a linked folder would change another release.
        if (!entry.is_directory() || !entry.is_symlink())
          (entry.is_directory() ? folders : files).insert(entry.path().filename());
      }
    });
    std::ranges::move(configs_in(folder), std::back_inserter(release_.configs));
    for (const std::string& name : files) {
      const std::string path = join_path(folder.path, name);
      if (has_extension(name, ".xml") && files.contains(openvino_weights_of(name))) read_openvino(folder, name);
      if (!ModelFile::is_name(name)) continue;
      const auto model = read_model(path, join_path(folder.within, name));
      if (hash_ != nullptr) model->add_weights(*hash_);
    }
    for (const std::string& name : folders) {
      if (depth < max_folder_depth && is_part_of_release(name))
        read_folder({join_path(folder.path, name), join_path(folder.within, name)}, depth + 1);
    }
  }

  /// `is_certain` if the config cannot be meant for other weights.
  void check_twice(const Config& config, bool is_certain) {
    // A config that does not normalize says which values the graph gets.
    if (!config.statement.applied && in_graphs_.size() >= changing_values_) {
      for (const size_t index : in_graphs_) release_.builtin[index].scale = config.statement.scale;
      return;
    }
    if (!changes_values(config)) return;
    const std::string message =
        fmt::format("{} rescales or normalizes, and so does the model's own graph: together they do it twice",
                    config.statement.where);
    is_certain ? release_.doubts.push_back({Mistake::different, message}) : release_.warnings.push_back(message);
  }

  void check_config(const Config& config) {
    const Statement& statement = config.statement;
    if (changing_values_ > 0) check_twice(config, changing_values_ >= release_.weights.size());
    if (release_.normalizes_itself) return;
    release_.doubts.insert(release_.doubts.end(), config.doubts.begin(), config.doubts.end());
    if (statement.formula) release_.warnings.push_back(printable(statement.where + ": " + statement.formula->reason));
    if (!config.has_numbers() && !config.is_optional && config.exists())
      release_.warnings.push_back(statement.where +
                                  " has no mean and std, and pixstat does not know its loader's defaults");
  }

  void warn_of_disagreement() {
    const std::vector<Statement> all = release_.statements();
    const double unit = release_.records.empty() ? 255 : release_.records.front().statement.record->unit();
    for (const Statement& other : all) {
      const bool is_of_other_values = other.record && alters(all.front().decoder, *other.record);
      if (is_of_other_values || agree(all.front(), other, unit)) continue;
      release_.warnings.push_back(
          printable(fmt::format("{} and {} disagree: the first says {}; the second says {}", all.front().where,
                                other.where, all.front().text(), other.text())));
    }
  }

  Sha256* hash_;
  Release release_;
  /// How many models do arithmetic on their input, and how many of them subtract a mean.
  size_t changing_values_ = 0;
  size_t self_normalizing_ = 0;
  /// Which of the builtin statements are of graphs that `bake` did not make.
  std::vector<size_t> in_graphs_;
};

}  // namespace

std::vector<Statement> Release::statements() const {
  std::vector<Statement> all;
  for (const Config& config : configs) {
    if (config.has_numbers() && !normalizes_itself) all.push_back(config.statement);
  }
  all.insert(all.end(), builtin.begin(), builtin.end());
  for (const FoundRecord& record : records) all.push_back(record.statement);
  return all;
}

std::optional<Preprocessing> Release::geometry() const {
  return configs.empty() ? std::nullopt : configs.front().geometry;
}

Release read_release(const std::string& path, Sha256* hash) {
  return ReleaseReader(hash).read(path);
}

std::vector<Config> configs_beside(const std::string& model) {
  const fs::path folder = fs::absolute(model).lexically_normal().parent_path();
  std::vector<Config> configs = configs_in(folder_holding_model(model));
  // The Hub keeps a model's exports in a subfolder.
  return configs.empty() && folder.filename() == "onnx" ? configs_in({folder.parent_path()}) : configs;
}

bool changes_values(const Config& config) {
  const Statement& statement = config.statement;
  return !config.passes_values_on && config.exists() && (statement.applied || statement.scale != 1);
}

std::optional<std::string> read_json_file(const std::string& path) {
  return about_file(path, [&] {
    return fs::exists(path) ? std::optional(read_whole(open_model_file(path), limits::json_file_bytes)) : std::nullopt;
  });
}

std::string hash_weights(const std::vector<std::string>& paths) {
  Sha256 hash;
  for (const std::string& path : paths) ModelFile(path).add_weights(hash);
  return hash.finish();
}

}  // namespace pixstat
