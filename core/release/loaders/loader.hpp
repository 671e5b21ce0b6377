#pragma once

#include <functional>

#include "core/release/presets.hpp"
#include "core/release/statement.hpp"

/// A loader is what turns a release's files into the model's input. Each has one file here, which says where it looks,
/// its formula and what it sees. attach, inspect, verify and bake know loaders only through their Configs.
namespace pixstat::inline release {

/// A place where a loader looks for the numbers. One file may have several.
struct Config {
  std::string path;
  /// The file's text, or what a missing file starts from.
  std::string text;
  /// The mean and std are empty where the file has none and the loader's defaults are unknown. Without a scale, the
  /// loader divides bytes by 255.
  Statement statement;
  /// Returns the text with these numbers, which are in RGB order and for values divided by `divisor`.
  std::function<std::string(const std::string& text, const Numbers& mean, const Numbers& std, double divisor)> write;
  /// Returns the text with this resize and crop. None if its loader cannot be told them.
  std::function<std::optional<std::string>(const std::string& text, const Preprocessing& steps)> write_geometry;

  /// The scale is only the loader's default, which `write` may replace.
  bool has_default_scale = false;
  /// How many channels the loader gives, and how many the model takes, where the release says so.
  std::optional<size_t> channels;
  std::optional<size_t> model_channels;
  /// None where a scan's options cannot do the same, or the release does not say.
  std::optional<Preprocessing> geometry;
  Findings doubts;
  /// The model can be loaded in other ways, so it is no fault if there are no numbers here.
  bool is_optional = false;
  /// As it stands, its loader has no defaults to apply.
  bool passes_values_on = false;

  bool has_numbers() const { return !statement.mean.empty() || !statement.std.empty() || !statement.applied; }
  /// False for a file that `write` would create.
  bool exists() const;
  /// Gives the statement those numbers that it lacks.
  void fall_back_on(const DefaultNumbers& defaults);
};

/// A folder of a release.
struct ReleaseFolder {
  std::string path;
  /// Within the release. Empty at its top.
  std::string within;

  /// None if there is no such file. Throws Error.
  std::optional<std::string> text_of(std::string_view name) const;
  /// One without numbers, for the file of this name.
  Config config(std::string_view name, std::string text) const;
};

/// Those of all loaders, each one's in the order of its priority. Throws Error.
std::vector<Config> configs_in(const ReleaseFolder& folder);
bool is_config_name(std::string_view name);

/// Each throws Error.
std::vector<Config> transformers_configs(const ReleaseFolder& folder);
std::vector<Config> open_clip_configs(const ReleaseFolder& folder);
std::vector<Config> timm_configs(const ReleaseFolder& folder);

}  // namespace pixstat::inline release
