#include "core/export/geometry.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

#include "core/base/text.hpp"

namespace pixstat::inline exporting {
namespace {

struct FilterNames {
  std::string_view own;
  /// The nearest of Pillow's filters.
  std::string_view pillow;
  int pillow_number;
};

FilterNames filter_of(const Preprocessing& steps) {
  constexpr std::array<FilterNames, 6> filters{{{"bilinear", "bilinear", 2},
                                                {"bicubic", "bicubic", 3},
                                                {"lanczos", "lanczos", 1},
                                                {"nearest", "nearest", 0},
                                                {"OpenCV's INTER_LINEAR", "bilinear", 2},
                                                {"OpenCV's INTER_AREA", "bilinear", 2}}};
  return filters.at(static_cast<size_t>(steps.interpolation));
}

Sides both_sides(Sides crop) {
  return {crop.width, crop.height == 0 ? crop.width : crop.height};
}

Json size_keys(Sides sides) {
  return sides.height == 0 ? Json{{"shortest_edge", sides.width}}
                           : Json{{"height", sides.height}, {"width", sides.width}};
}

}  // namespace

std::string geometry_flags(const Preprocessing& steps) {
  const auto text = [](Sides sides) {
    return sides.height == 0 ? std::to_string(sides.width) : fmt::format("{}x{}", sides.width, sides.height);
  };
  std::string flags = steps.resize ? " --resize " + text(*steps.resize) : "";
  if (steps.crop) {
    const Sides crop = both_sides(*steps.crop);
    if (!steps.resize || text(*steps.resize) != text(crop))
      flags += " --crop " + text({crop.width, crop.height == crop.width ? 0 : crop.height});
  }
  return std::string(trimmed(flags));
}

std::string describe_geometry(const Preprocessing& steps) {
  const auto size = [](Sides sides) {
    return sides.width == sides.height ? fmt::format("{0}x{0}", sides.width)
                                       : fmt::format("{} wide and {} high", sides.width, sides.height);
  };
  std::string text;
  if (const auto& resize = steps.resize) {
    text =
        fmt::format("resize {} ({})",
                    resize->height == 0 ? fmt::format("the shorter side to {}", resize->width) : "to " + size(*resize),
                    filter_of(steps).own);
  }
  if (steps.crop)
    text += fmt::format("{}crop the centre to {}", text.empty() ? "" : " and ", size(both_sides(*steps.crop)));
  return text;
}

std::optional<Sides> final_size(const Preprocessing& steps) {
  if (steps.crop) return both_sides(*steps.crop);
  return steps.resize && steps.resize->height > 0 ? steps.resize : std::nullopt;
}

double crop_share(size_t crop, size_t resize) {
  const auto side = static_cast<double>(crop);
  const double share = side / static_cast<double>(resize);
  return side / share < static_cast<double>(resize) ? std::nextafter(share, 0) : share;
}

bool set_huggingface_geometry(Json& section, const Preprocessing& steps) {
  section["do_resize"] = steps.resize.has_value();
  if (steps.resize) section.update({{"size", size_keys(*steps.resize)}, {"resample", filter_of(steps).pillow_number}});
  section["do_center_crop"] = steps.crop.has_value();
  if (steps.crop) section["crop_size"] = size_keys(both_sides(*steps.crop));
  return true;
}

bool set_timm_geometry(Json& section, const Preprocessing& steps) {
  const std::optional<Sides> size = final_size(steps);
  if (!size || !steps.resize) return false;
  const bool squashes = steps.resize->height > 0;
  const double share = crop_share(size->width, steps.resize->width);
  // One share serves both sides.
  const auto resized_height = static_cast<size_t>(static_cast<double>(size->height) / share);
  if (squashes ? resized_height != steps.resize->height : size->width != size->height) return false;
  const Json channels = section.value("/input_size/0"_json_pointer, Json(section.at("mean").size()));
  section.update({{"input_size", {channels, size->height, size->width}},
                  {"crop_pct", share},
                  {"crop_mode", squashes ? "squash" : "center"},
                  {"interpolation", filter_of(steps).pillow}});
  return true;
}

bool set_open_clip_geometry(Json& section, const Preprocessing& steps) {
  const std::optional<Sides> size = final_size(steps);
  const std::string_view filter = filter_of(steps).pillow;
  if (!size || !steps.resize || (filter != "bilinear" && filter != "bicubic")) return false;
  const Sides resize = both_sides(*steps.resize);
  if (resize.width != size->width || resize.height != size->height) return false;
  section.update({{"size", size->width == size->height ? Json(size->width) : Json{size->height, size->width}},
                  {"resize_mode", steps.resize->height > 0 ? "squash" : "shortest"},
                  {"interpolation", filter}});
  return true;
}

std::string torchvision_geometry(const Preprocessing& steps) {
  const auto size = [](Sides sides) {
    return sides.height == 0 ? std::to_string(sides.width) : fmt::format("({}, {})", sides.height, sides.width);
  };
  std::string code = "\n# Takes a Pillow image.\ntransform = transforms.Compose([\n";
  if (steps.resize) {
    code += fmt::format("    transforms.Resize({}, transforms.InterpolationMode.{}),\n", size(*steps.resize),
                        upper_case(filter_of(steps).pillow));
  }
  if (steps.crop) code += fmt::format("    transforms.CenterCrop({}),\n", size(*steps.crop));
  return "\nfrom torchvision import transforms\n" + code + "    transforms.ToTensor(),\n    normalize,\n])\n";
}

std::string geometry_warning(std::string_view consumer, const Preprocessing& steps) {
  return fmt::format("pixstat cannot tell {} to {}; set its size yourself", consumer, describe_geometry(steps));
}

std::optional<std::string> filter_warning(std::string_view consumer, const Preprocessing& steps) {
  const FilterNames filter = filter_of(steps);
  if (!steps.resize || filter.own == filter.pillow) return std::nullopt;
  return fmt::format("{} does not have {}, so it resizes with {}", consumer, filter.own, filter.pillow);
}

}  // namespace pixstat::inline exporting
