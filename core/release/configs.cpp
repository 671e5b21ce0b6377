#include "core/release/configs.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"

namespace pixstat {

struct Config::Form {
  std::string_view file;
  /// The key that identifies this kind of config; null if the file name is enough.
  const char* sign;
  /// The object that holds the numbers; null for the top level.
  const char* section;
  bool is_hugging_face;

  const char* mean_key() const { return is_hugging_face ? "image_mean" : "mean"; }
  const char* std_key() const { return is_hugging_face ? "image_std" : "std"; }

  static const std::array<Form, 6> all;
};

// transformers 5 prefers the first, and 4 the second. timm refuses unknown keys, so nothing else is added anywhere.
const std::array<Config::Form, 6> Config::Form::all{{
    {"processor_config.json", "image_processor", "image_processor", true},
    {"preprocessor_config.json", nullptr, nullptr, true},
    {"video_preprocessor_config.json", nullptr, nullptr, true},
    {"open_clip_config.json", nullptr, "preprocess_cfg", false},
    {"config.json", "pretrained_cfg", "pretrained_cfg", false},
    {"config.json", "architecture", nullptr, false},
}};

namespace {

/// A key that is null counts as absent.
template <class T>
T setting(const Json& section, const char* key, T fallback) {
  return section.contains(key) && !section.at(key).is_null() ? section.at(key).get<T>() : fallback;
}

std::string processor_class(const Json& section) {
  return setting(section, "image_processor_type", setting<std::string>(section, "feature_extractor_type", ""));
}

std::optional<double> stated_scale(const Json& section) {
  if (!setting(section, "do_rescale", true)) return 1;
  const double factor =
      setting(section, "rescale_factor", processor_class(section).starts_with("Vivit") ? 1 / 127.5 : 0.0);
  if (factor == 0) return std::nullopt;
  // 1 / 255 is stored rounded.
  const double scale = 1 / factor;
  return std::abs(scale - std::round(scale)) < 1e-6 * scale ? std::round(scale) : scale;
}

std::optional<std::string> other_formula(const Json& section) {
  const std::string name = processor_class(section);
  const auto is = [&](std::string_view model) { return name.starts_with(model); };
  if (is("MobileViT") || is("LayoutLMv2")) return name + " ignores mean and std, and gives BGR";
  if (is("Swin2SR") || is("SuperPoint") || is("Pix2Struct") || is("Kosmos2_5")) return name + " ignores mean and std";
  if (setting(section, "do_flip_channel_order", is("Tvp") || is("PPOCRV6SmallRec")))
    return name + " reverses the channels";
  if (is("EfficientNet") && setting(section, "include_top", true))
    return name + " divides by std twice, since include_top is on";
  if (is("Vivit") ? setting(section, "offset", true) : setting(section, "rescale_offset", false)) {
    return name + " subtracts 1 after rescaling";
  }
  return std::nullopt;
}

}  // namespace

bool Config::is_name(std::string_view name) {
  return std::any_of(Form::all.begin(), Form::all.end(), [&](const Form& form) { return form.file == name; });
}

std::vector<Config> Config::all_in(const std::string& folder) {
  std::vector<Config> configs;
  bool is_transformers_model = false;
  for (const Form& form : Form::all) {
    const std::string path = join_path(folder, form.file);
    if (!std::filesystem::exists(std::filesystem::symlink_status(path)) ||
        (!configs.empty() && configs.back().path() == path))
      continue;
    const std::string text =
        about_file(path, [&] { return read_whole(open_model_file(path), limits::json_file_bytes); });
    const Json json = parse_config(text, path);
    is_transformers_model = is_transformers_model || (form.file == "config.json" && json.contains("model_type"));
    if (form.sign == nullptr || json.contains(form.sign)) configs.push_back({path, text, form});
  }
  if (configs.empty() && is_transformers_model)
    configs.push_back({join_path(folder, Form::all[1].file), "{}", Form::all[1]});
  return configs;
}

Config::Config(std::string path, std::string text, const Form& form)
    : path_(std::move(path)), text_(std::move(text)), form_(&form) {
  const Json json = parse_config(text_, path_);
  try {
    const Json section = form.section == nullptr ? json : setting(json, form.section, Json::object());
    Statement statement{std::string(form.file), numbers_in(section.value(form.mean_key(), Json())),
                        numbers_in(section.value(form.std_key(), Json()))};
    if (statement.mean.size() > 1) channels_ = statement.mean.size();
    if (form.is_hugging_face) {
      if (section.value("do_convert_rgb", Json()) == true) channels_ = 3;
      scale_ = stated_scale(section);
      statement.scale = scale_.value_or(255);
      statement.applied = setting(section, "do_normalize", true);
      if (const auto formula = other_formula(section))
        formula_warning_ = printable(fmt::format("{}: {}", form.file, *formula));
    }
    if (!statement.mean.empty() || !statement.std.empty() || !statement.applied) statement_ = std::move(statement);
  } catch (const Json::exception& error) {
    throw Error(Failure::data,
                fmt::format("cannot read the normalization in {}: {}", printable(path_), reason_of(error)));
  }
}

double Config::divisor(const Normalization& normalization) const {
  return scale_.value_or(normalization.unit());
}

std::optional<std::string> Config::with(const Normalization& normalization) const {
  const Json before = parse_config(text_, path_);
  Json json = before;
  Json& section = form_->section == nullptr ? json : json[form_->section];
  const double scale = divisor(normalization);
  section[form_->mean_key()] = normalization.mean(scale);
  section[form_->std_key()] = normalization.safe_std(scale);
  if (form_->is_hugging_face) {  // A processor class may have other defaults.
    section["do_normalize"] = true;
    if (!scale_) section.update({{"do_rescale", true}, {"rescale_factor", 1 / scale}});
  }
  if (json == before) return std::nullopt;
  return config_text(json, text_);
}

}  // namespace pixstat
