// timm and open_clip: Pillow converts to RGB, and torchvision resizes, crops, divides by 255 and normalizes. timm
// refuses unknown keys, so only its own are written.
#include "core/export/geometry.hpp"
#include "core/release/loaders/json_config.hpp"

namespace pixstat::inline release {
namespace {

/// Resizes to `scale` times the size, keeping the aspect ratio unless `squashes`, and crops to the size.
std::optional<Preprocessing> resize_and_crop(const Numbers& size, double scale, bool squashes, const Json& filter) {
  const double height = size.size() < 2 ? size.at(0) : size[size.size() - 2];
  const double width = size.back();
  const auto resize = sides_of(width / scale, squashes ? height / scale : 0);
  const auto crop = sides_of(width, height);
  const auto interpolation = interpolation_of(filter);
  if (!resize || !crop || !interpolation || (width != height && !squashes)) return std::nullopt;
  return Preprocessing{resize, crop, interpolation};
}

std::optional<Preprocessing> letterbox_of(const Numbers& size, double fill, const Json& filter) {
  const auto box = sides_of(size.back(), size.front());
  const auto interpolation = interpolation_of(filter);
  if (!box || !interpolation) return std::nullopt;
  return Preprocessing{.interpolation = interpolation, .letterbox = box, .fill = fill};
}

}  // namespace

std::vector<Config> timm_configs(const ReleaseFolder& folder) {
  const auto text = folder.text_of("config.json");
  if (!text) return {};
  Config config = folder.config("config.json", *text);
  config.statement.decoder = Decoder::pillow_converted;
  read_config_json(config, [&](const Json& file) {
    const char* const name = file.contains("pretrained_cfg") ? "pretrained_cfg" : nullptr;
    if (name == nullptr && !file.contains("architecture")) return;
    bind_numbers(config, file, {name});
    bind_geometry(config, name, set_timm_geometry);
    config.fall_back_on(imagenet_numbers());
    const Json section = section_of(file, name);
    const Numbers size = numbers_in(section.value("input_size", Json()));
    const auto mode = setting<std::string>(section, "crop_mode", "center");
    if (size.empty() || (mode != "center" && mode != "squash")) return;
    config.geometry = resize_and_crop(size, setting(section, "crop_pct", 0.875), mode == "squash",
                                      setting(section, "interpolation", Json("bicubic")));
  });
  return config.write ? std::vector{config} : std::vector<Config>();
}

std::vector<Config> open_clip_configs(const ReleaseFolder& folder) {
  const auto text = folder.text_of("open_clip_config.json");
  if (!text) return {};
  Config config = folder.config("open_clip_config.json", *text);
  config.statement.decoder = Decoder::pillow_converted;
  read_config_json(config, [&](const Json& file) {
    bind_numbers(config, file, {"preprocess_cfg"});
    config.fall_back_on(clip_numbers());
    const Json section = section_of(file, "preprocess_cfg");
    const Numbers size = numbers_in(file.value("/model_cfg/vision_cfg/image_size"_json_pointer, Json()));
    // The model's own size wins over that of preprocess_cfg.
    bind_geometry(config, "preprocess_cfg", [size](Json& changed, const Preprocessing& steps) {
      const Sides sides = final_size(steps).value_or(Sides());
      const bool fits = size.empty() || (size.front() == static_cast<double>(sides.height) &&
                                         size.back() == static_cast<double>(sides.width));
      return fits && set_open_clip_geometry(changed, steps);
    });
    const auto mode = setting<std::string>(section, "resize_mode", "shortest");
    if (size.empty()) return;
    const Json filter = setting(section, "interpolation", Json("bicubic"));
    const Json fill = setting(section, "fill_color", Json(0));
    if (mode == "shortest" || mode == "squash") config.geometry = resize_and_crop(size, 1, mode == "squash", filter);
    if (mode == "longest" && fill.is_number()) config.geometry = letterbox_of(size, fill, filter);
  });
  return {config};
}

}  // namespace pixstat::inline release
