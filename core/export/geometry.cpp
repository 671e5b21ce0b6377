#include "core/export/geometry.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

#include "core/base/text.hpp"
#include "core/image/kind.hpp"
#include "core/options/preprocessing.hpp"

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
  return filters.at(static_cast<size_t>(steps.filter()));
}

/// Whether it is more than a resize and a crop that pads with zeros, which is all that most loaders have.
bool pads_otherwise(const Preprocessing& steps) {
  return steps.letterbox || (may_pad(steps) && steps.padding() != 0);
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
  const Preprocessing plain = plain_steps(steps);
  std::string flags = plain.resize ? " --resize " + text(*plain.resize) : "";
  if (plain.crop && (!plain.resize || text(*plain.resize) != text(plain.crop->both())))
    flags += " --crop " + text(*plain.crop);
  if (plain.letterbox) flags += " --letterbox " + text(*plain.letterbox);
  if (plain.fill && pads_otherwise(plain)) flags += fmt::format(" --fill {}", *plain.fill);
  return std::string(trimmed(flags));
}

std::string describe_geometry(const Preprocessing& steps) {
  const auto size = [](Sides sides) {
    return sides.width == sides.height ? fmt::format("{0}x{0}", sides.width)
                                       : fmt::format("{} wide and {} high", sides.width, sides.height);
  };
  const std::string padding = pads_otherwise(steps) ? fmt::format(", padding with {}", steps.padding()) : "";
  if (steps.letterbox)
    return fmt::format("letterbox to {} ({}{})", size(steps.letterbox->both()), filter_of(steps).own, padding);
  std::string text;
  if (const auto& resize = steps.resize) {
    text =
        fmt::format("resize {} ({})",
                    resize->height == 0 ? fmt::format("the shorter side to {}", resize->width) : "to " + size(*resize),
                    filter_of(steps).own);
  }
  if (steps.crop) text += fmt::format("{}crop the centre to {}", text.empty() ? "" : " and ", size(steps.crop->both()));
  return text + padding;
}

std::optional<Sides> final_size(const Preprocessing& steps) {
  if (steps.frame()) return steps.frame();
  return steps.resize && steps.resize->height > 0 ? steps.resize : std::nullopt;
}

double crop_share(size_t crop, size_t resize) {
  const auto side = static_cast<double>(crop);
  const double share = side / static_cast<double>(resize);
  return side / share < static_cast<double>(resize) ? std::nextafter(share, 0) : share;
}

bool set_huggingface_geometry(Json& section, const Preprocessing& steps) {
  if (pads_otherwise(steps)) return false;
  section["do_resize"] = steps.resize.has_value();
  if (steps.resize) section.update({{"size", size_keys(*steps.resize)}, {"resample", filter_of(steps).pillow_number}});
  section["do_center_crop"] = steps.crop.has_value();
  if (steps.crop) section["crop_size"] = size_keys(steps.crop->both());
  return true;
}

bool set_timm_geometry(Json& section, const Preprocessing& steps) {
  const std::optional<Sides> size = final_size(steps);
  if (!size || !steps.resize || pads_otherwise(steps)) return false;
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
  if (!size || (filter != "bilinear" && filter != "bicubic")) return false;
  const std::optional<double> fill = as_stored(steps.padding(), SampleType::uint8);
  const Sides resize = steps.resize.value_or(Sides()).both();
  if (steps.letterbox ? !fill : resize.width != size->width || resize.height != size->height) return false;
  const char* const resize_mode = steps.resize && steps.resize->height > 0 ? "squash" : "shortest";
  section.update({{"size", size->width == size->height ? Json(size->width) : Json{size->height, size->width}},
                  {"resize_mode", steps.letterbox ? "longest" : resize_mode},
                  {"interpolation", filter}});
  if (steps.letterbox && fill) section["fill_color"] = static_cast<int>(*fill);
  return true;
}

Export torchvision_geometry(const Preprocessing& steps) {
  if (pads_otherwise(steps)) return {.warnings = {geometry_warning("torchvision", steps)}};
  const auto size = [](Sides sides) {
    return sides.height == 0 ? std::to_string(sides.width) : fmt::format("({}, {})", sides.height, sides.width);
  };
  std::string code = "\n# Takes a Pillow image.\ntransform = transforms.Compose([\n";
  if (steps.resize) {
    code += fmt::format("    transforms.Resize({}, transforms.InterpolationMode.{}),\n", size(*steps.resize),
                        upper_case(filter_of(steps).pillow));
  }
  if (steps.crop) code += fmt::format("    transforms.CenterCrop({}),\n", size(*steps.crop));
  Export result{"\nfrom torchvision import transforms\n" + code + "    transforms.ToTensor(),\n    normalize,\n])\n"};
  if (const auto warning = filter_warning("torchvision", steps)) result.warnings.push_back(*warning);
  return result;
}

Export albumentations_geometry(const Preprocessing& steps) {
  if (!steps.letterbox) return {};
  if (filter_of(steps).own == filter_of(steps).pillow) return {.warnings = {geometry_warning("albumentations", steps)}};
  const Sides box = steps.letterbox->both();
  return {fmt::format(R"(
import cv2

# The letterbox, for Albumentations 2.
transform = A.Compose([
    A.LongestMaxSize(max_size_hw=({0}, {1}), interpolation=cv2.INTER_{2}),
    A.PadIfNeeded(min_height={0}, min_width={1}, border_mode=cv2.BORDER_CONSTANT, fill={3}),
    normalize,
])
)",
                      box.height, box.width, steps.filter() == Interpolation::cv_area ? "AREA" : "LINEAR",
                      steps.padding())};
}

std::string geometry_warning(std::string_view consumer, const Preprocessing& steps) {
  return fmt::format("pixstat cannot tell {} to {}; set its size yourself", consumer, describe_geometry(steps));
}

std::optional<std::string> filter_warning(std::string_view consumer, const Preprocessing& steps) {
  const FilterNames filter = filter_of(steps);
  if ((!steps.resize && !steps.letterbox) || filter.own == filter.pillow) return std::nullopt;
  return fmt::format("{} does not have {}, so it resizes with {}", consumer, filter.own, filter.pillow);
}

}  // namespace pixstat::inline exporting
