#include "core/release/release.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/address.hpp"
#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/decoders.hpp"
#include "core/export/record.hpp"
#include "core/release/inputs.hpp"
#include "core/release/literals.hpp"
#include "core/release/loaders/openvino.hpp"

namespace pixstat::inline release {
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
    if (!fs::exists(status))
      throw Error(Failure::not_found,
                  printable(shown_address(path)) +
                      (is_address(path) ? " is not on this machine; download it first" : " does not exist"));
    const std::string name(name_in(path));
    if (fs::is_directory(status)) {
      read_top_folder(path);
    } else if (is_config_name(name)) {
      release_.configs = configs_in(folder_holding_model(path));
      std::erase_if(release_.configs, [&](const Config& config) { return name_in(config.path) != name; });
      if (release_.configs.empty()) read_literals(path, name);
    } else if (name.ends_with(folder_record_name)) {
      add_record(read_small_file(path), path, name, {});
    } else if (may_hold_literals(name)) {
      read_literals(path, name);
    } else {
      read_lone_model(path, name);
    }
    release_.normalizes_itself = !release_.weights.empty() && self_normalizing_ >= release_.weights.size();
    for (const Config& config : release_.configs) check_config(config);
    release_.input_names = names_of_inputs(release_);
    warn_of_code_that_normalizes_too();
    if (release_.records.empty()) release_.require_readable();
    return std::move(release_);
  }

 private:
  void add_record(const std::optional<std::string>& text, const std::string& path, const std::string& where,
                  std::vector<std::vector<std::string>> weights) {
    if (!text) return;
    // The weights are hashed for one of its inputs.
    for (const Normalization& input : read_inputs(*text, "the record in " + printable(path)))
      release_.records.push_back({statement_of(where, input), std::exchange(weights, {})});
  }

  void read_literals(const std::string& path, const std::string& where) {
    const auto read = [&] { return literals_in(read_whole(File::open(path), limits::source_text_bytes), where); };
    for (Statement& found : about_file(path, read))
      (found.by == AppliedBy::record ? release_.cards : release_.written).push_back(std::move(found));
  }

  /// A baked graph's record says the same as the graph, and more. So it stands for both.
  bool joins_record(const Statement& statement) {
    for (FoundRecord& found : release_.records) {
      Statement& recorded = found.statement;
      if (!recorded.record->baked || recorded.where != statement.where || !recorded.is_for(statement.input) ||
          !agree(recorded, statement, 1, 1e-4))
        continue;
      recorded.by = AppliedBy::model;
      recorded.takes = statement.takes;
      recorded.layout = statement.layout;
      return true;
    }
    return false;
  }

  void add_builtin(Builtin found, const std::string& where) {
    const auto is_baked = [&](const Statement& statement) {
      return std::ranges::any_of(
          found.inputs, [&](const ModelInput& input) { return input.is_baked && statement.is_for(input.name); });
    };
    if (found.changes_values) ++changing_values_;
    if (found.changes_values && std::ranges::any_of(found.statements, &Statement::is_inside_model)) ++self_normalizing_;
    std::ranges::move(found.doubts, std::back_inserter(release_.doubts));
    if (!found.first_channels.empty()) release_.first_channels.emplace_back(where, found.first_channels);
    for (Statement& statement : found.statements) {
      if (statement.by == AppliedBy::nothing) {
        release_.written.push_back(std::move(statement));
      } else if (!is_baked(statement) || !joins_record(statement)) {
        if (found.changes_values && !is_baked(statement)) in_graphs_.push_back(release_.builtin.size());
        release_.builtin.push_back(std::move(statement));
      }
    }
    std::ranges::move(found.inputs, std::back_inserter(release_.inputs));
  }

  std::shared_ptr<const ModelFile> read_model(const std::string& path, const std::string& where) {
    auto model = std::make_shared<const ModelFile>(path);
    release_.weights.push_back(path);
    add_record(model->record_text(), path, where, {{path}});
    add_builtin(model->builtin(where), where);
    add_record(read_small_file(model->sidecar_path()), model->sidecar_path(), where + sidecar_ending, {{path}});
    return model;
  }

  void read_openvino(const ReleaseFolder& folder, const std::string& name) {
    OpenVinoModel model = read_openvino_model(folder, name);
    const std::string path = model.config.path;
    const std::string weights = openvino_weights_of(path);
    add_builtin(std::move(model.graph), join_path(folder.within, name));
    add_record(read_small_file(path + sidecar_ending), path + sidecar_ending,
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
    add_record(read_small_file(record), record, std::string(folder_record_name), {});
    const bool has_record = !release_.records.empty();
    read_folder({path}, 0);
    if (!has_record) return;
    auto& covered = release_.records.front().weights = {release_.weights};
    const auto add_without = [&](auto is_left_out) {
      std::vector<std::string> files = covered.back();
      if (std::erase_if(files, is_left_out) > 0) covered.push_back(std::move(files));
    };
    add_without([](const std::string& file) { return has_extension(file, ".pt2"); });
    add_without([&](const std::string& file) { return file != join_path(path, name_in(file)); });
  }

  /// A folder may hold much else, so what cannot be read there is no fault of the release.
  void read_literals_beside(const std::string& path, const std::string& where) {
    std::error_code error;
    const bool has_loader = std::ranges::count(release_.configs, path, &Config::path) > 0;
    if (has_loader || !fs::is_regular_file(path, error)) return;
    try {
      read_literals(path, where);
    } catch (const Error& fault) {
      release_.warnings.push_back(fmt::format("{}, so any numbers in it were not checked", fault.what()));
    }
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
      if (may_hold_literals(name) && !name.ends_with(folder_record_name))
        read_literals_beside(path, join_path(folder.within, name));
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
    const auto buffers = std::ranges::find(release_.builtin, AppliedBy::buffers, &Statement::by);
    if (buffers != release_.builtin.end() && statement.applied && config.has_numbers()) {
      release_.doubts.push_back(
          {Mistake::unknown,
           printable(fmt::format(
               "{} normalizes, and {} has a mean and std too; if the model applies them, that happens twice",
               statement.where, buffers->place()))});
    }
    release_.doubts.insert(release_.doubts.end(), config.doubts.begin(), config.doubts.end());
    if (statement.formula) release_.warnings.push_back(printable(statement.where + ": " + statement.formula->reason));
    if (!config.has_numbers() && !config.is_optional && config.exists())
      release_.warnings.push_back(statement.where +
                                  " has no mean and std, and pixstat does not know its loader's defaults");
  }

  /// Only a warning, since that code may be the model's own.
  void warn_of_code_that_normalizes_too() {
    const auto call = std::ranges::find(release_.written, normalize_call, &Statement::key);
    if (!release_.normalizes_itself || call == release_.written.end()) return;
    release_.warnings.push_back(printable(
        call->place() +
        " calls Normalize, and the model normalizes by itself; if that code feeds the model, it happens twice"));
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

std::vector<Statement> Release::statements(std::string_view input) const {
  std::vector<Statement> all;
  for (const Config& config : configs) {
    if (config.has_numbers() && !normalizes_itself) all.push_back(config.statement);
  }
  all.insert(all.end(), builtin.begin(), builtin.end());
  all.insert(all.end(), written.begin(), written.end());
  for (const FoundRecord& record : records) all.push_back(record.statement);
  all.insert(all.end(), cards.begin(), cards.end());
  std::erase_if(all,
                [&](const Statement& each) { return !each.is_for(input) || is_for_another_input(*this, each, input); });
  return all;
}

std::optional<Statement> Release::record_for(std::string_view input) const {
  const auto found = std::ranges::find_if(records, [&](const FoundRecord& each) {
    return each.statement.is_for(input) && !is_for_another_input(*this, each.statement, input);
  });
  return found == records.end() ? std::nullopt : std::optional(found->statement);
}

void Release::check_input(std::string_view name) const {
  std::vector<std::string> names = input_names;
  const bool are_all_known = !inputs.empty();
  for (const ModelInput& input : inputs) {
    if (!input.has_others) names.push_back(input.name);
  }
  if (!name.empty() && are_all_known && std::ranges::count(names, name) == 0)
    throw Error(Failure::usage, printable(no_such("image input", name, names)));
}

void Release::require_readable() const {
  const auto fault = std::ranges::find(doubts, Mistake::unreadable, &Finding::kind);
  if (fault != doubts.end()) throw Error(Failure::data, fault->message);
}

bool Release::clips(std::string_view input) const {
  return std::ranges::any_of(builtin, [&](const Statement& each) { return each.clip && each.is_for(input); });
}

std::vector<std::string> Release::all_remarks() const {
  std::vector<std::string> remarks = warnings;
  for (const Finding& doubt : doubts) remarks.push_back(doubt.message);
  std::vector<std::string> names = input_names;
  if (names.empty()) names.emplace_back();
  for (const std::string& name : names) {
    const std::vector<Statement> all = statements(name);
    const double unit = records.empty() ? 255 : records.front().statement.record->unit();
    for (const Statement& other : all) {
      const bool is_of_other_values = other.record && alters(all.front().decoder, *other.record);
      if (is_of_other_values || agree(all.front(), other, unit)) continue;
      remarks.push_back(printable(fmt::format("{} and {} disagree: the first says {}; the second says {}",
                                              all.front().place(), other.place(), all.front().text(), other.text())));
    }
  }
  return remarks;
}

std::optional<Preprocessing> Release::geometry() const {
  return configs.empty() ? std::nullopt : configs.front().geometry;
}

Release read_release(const std::string& path, Sha256* hash) {
  return ReleaseReader(hash).read(path);
}

bool is_release(const std::string& path) {
  std::error_code missing;
  const std::string_view name = name_in(path);
  return fs::is_directory(path, missing) || is_config_name(name) ||
         (may_hold_literals(name) && !has_extension(name, ".json")) || ModelFile::is_name(name) ||
         has_extension(name, ".xml .torchscript .ptl") || fs::exists(path + sidecar_ending, missing);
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

std::optional<std::string> read_small_file(const std::string& path) {
  return about_file(path, [&] {
    return fs::exists(path) ? std::optional(read_whole(open_model_file(path), limits::json_file_bytes)) : std::nullopt;
  });
}

std::string hash_weights(const std::vector<std::string>& paths) {
  Sha256 hash;
  for (const std::string& path : paths) ModelFile(path).add_weights(hash);
  return hash.finish();
}

}  // namespace pixstat::inline release
