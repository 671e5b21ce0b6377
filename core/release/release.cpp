#include "core/release/release.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/release/model_file.hpp"

namespace pixstat {
namespace {

namespace fs = std::filesystem;

void add_record(Release& release, const std::optional<std::string>& text, const std::string& path,
                std::vector<std::string> weights) {
  if (!text) return;
  const Normalization record = read_normalization(*text, "the record in " + printable(path));
  release.records.push_back({statement_of(std::string(name_in(path)), record), std::move(weights)});
}

void read_model_file(Release& release, const std::string& path) {
  const ModelFile model(path);
  for (Statement& statement : model.foreign_statements(release.formula_warnings))
    release.foreign.push_back(std::move(statement));
  add_record(release, model.record_text(), path, {path});
  add_record(release, read_json_file(model.sidecar_path()), model.sidecar_path(), {path});
}

void read_folder(Release& release, const std::string& folder) {
  about_file(folder, [&] {
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (ModelFile::is_name(name_in(entry.path().native())) && !entry.is_directory())
        release.weights.push_back(entry.path());
    }
  });
  std::sort(release.weights.begin(), release.weights.end());
  if (fs::is_directory(fs::path(folder) / "onnx"))
    release.warnings.emplace_back("the models in onnx/ are not read; name that folder to include them");
  release.configs = Config::all_in(folder);
  const std::string record = join_path(folder, folder_record_name);
  add_record(release, read_json_file(record), record, release.weights);
  for (const std::string& path : release.weights) read_model_file(release, path);
}

bool is_of_baked_model(const FoundRecord& found) {
  return found.statement.record->baked;
}

void add_warnings(Release& release) {
  for (const Config& config : release.configs) {
    if (config.formula_warning()) release.formula_warnings.push_back(*config.formula_warning());
    if (!fs::exists(config.path())) continue;
    const auto& stated = config.statement();
    const bool changes_values = !stated || stated->applied || stated->scale != 1;
    if (changes_values && std::any_of(release.records.begin(), release.records.end(), is_of_baked_model)) {
      // If the folder also has unbaked weights, the config belongs to those.
      (release.is_baked() ? release.formula_warnings : release.warnings)
          .push_back(fmt::format("{} rescales or normalizes, and so does the baked model: together they do it twice",
                                 name_in(config.path())));
    } else if (!stated) {
      release.warnings.push_back(
          fmt::format("{} has no mean and std, so its framework applies its own defaults", name_in(config.path())));
    }
  }
  release.warnings.insert(release.warnings.end(), release.formula_warnings.begin(), release.formula_warnings.end());
  const std::vector<Statement> all = release.statements();
  const double unit = release.records.empty() ? 255 : release.records.front().statement.record->unit();
  for (const Statement& other : all) {
    if (agree(all.front(), other, unit)) continue;
    release.warnings.push_back(
        printable(fmt::format("{} and {} disagree: the first says {}; the second says {}", all.front().where,
                              other.where, all.front().text(), other.text())));
  }
}

}  // namespace

bool Release::is_baked() const {
  return !weights.empty() &&
         static_cast<size_t>(std::count_if(records.begin(), records.end(), is_of_baked_model)) >= weights.size();
}

std::vector<Statement> Release::statements() const {
  std::vector<Statement> all;
  for (const Config& config : configs) {
    if (config.statement() && !is_baked()) all.push_back(*config.statement());
  }
  all.insert(all.end(), foreign.begin(), foreign.end());
  for (const FoundRecord& record : records) all.push_back(record.statement);
  return all;
}

Release read_release(const std::string& path) {
  const fs::file_status status = about_file(path, [&] { return fs::status(path); });
  if (!fs::exists(status)) throw Error(Failure::not_found, printable(path) + " does not exist");
  Release release{fs::is_directory(status)};
  const std::string_view name = name_in(path);
  if (release.is_folder) {
    read_folder(release, path);
  } else if (Config::is_name(name)) {
    release.configs = Config::all_in(fs::path(path).parent_path());
    std::erase_if(release.configs, [&](const Config& config) { return name_in(config.path()) != name; });
  } else if (name.ends_with(folder_record_name)) {
    add_record(release, read_json_file(path), path, {});
  } else {
    release.weights = {path};
    for (const char* const config : {"config.json", "open_clip_config.json"}) {
      if (!fs::exists(fs::path(path).replace_filename(config))) continue;
      release.warnings.push_back(fmt::format(
          "a loader uses the configs next to this file, such as {}; name their folder to include them", config));
      break;
    }
    read_model_file(release, path);
  }
  add_warnings(release);
  return release;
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
