#include "core/release/loaders/loader.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"

namespace pixstat::inline release {

bool Config::exists() const {
  return std::filesystem::exists(path);
}

void Config::fall_back_on(const DefaultNumbers& defaults) {
  const auto fill = [&](Numbers& stated, const Numbers& numbers, const char* name) {
    if (!stated.empty()) return;
    stated = numbers;
    statement.defaulted.emplace_back(name);
  };
  fill(statement.mean, defaults.mean, "mean");
  fill(statement.std, defaults.std, "std");
}

std::optional<std::string> ReleaseFolder::text_of(std::string_view name) const {
  const std::string file = join_path(path, name);
  return about_file(file, [&]() -> std::optional<std::string> {
    if (!std::filesystem::exists(std::filesystem::symlink_status(file))) return std::nullopt;
    return read_whole(open_model_file(file), limits::json_file_bytes);
  });
}

Config ReleaseFolder::config(std::string_view name, std::string text) const {
  return {join_path(path, name), std::move(text), {join_path(within, name)}};
}

std::vector<Config> configs_in(const ReleaseFolder& folder) {
  std::vector<Config> configs;
  for (const auto find : {transformers_configs, open_clip_configs, timm_configs})
    std::ranges::move(find(folder), std::back_inserter(configs));
  return configs;
}

bool is_config_name(std::string_view name) {
  return name == "config.json" || name == "open_clip_config.json" || name == "processor_config.json" ||
         name == "preprocessor_config.json" || name == "video_preprocessor_config.json";
}

}  // namespace pixstat::inline release
