#pragma once

#include <string>

#include "core/base/json.hpp"
#include "pixstat/export.hpp"

/// A scan's resize, crop or letterbox, in the words and keys of others.
namespace pixstat::inline exporting {

/// "--resize 256 --crop 224", without a crop that changes nothing or a fill that is the default. Empty for no steps.
std::string geometry_flags(const Preprocessing& steps);
/// "resize the shorter side to 256 (bilinear) and crop the centre to 224x224".
std::string describe_geometry(const Preprocessing& steps);

/// What each image's size ends as. None if that depends on the image.
std::optional<Sides> final_size(const Preprocessing& steps);
/// The `crop_pct` with which a loader resizes to exactly `resize`, though it rounds down.
double crop_share(size_t crop, size_t resize);

/// Each writes the keys into a config's section. False, and nothing is written, if the loader cannot do these steps.
bool set_huggingface_geometry(Json& section, const Preprocessing& steps);
bool set_timm_geometry(Json& section, const Preprocessing& steps);
bool set_open_clip_geometry(Json& section, const Preprocessing& steps);

/// Code that defines `transform`, which ends with `normalize`. It is empty for steps that are left to the user.
Export torchvision_geometry(const Preprocessing& steps);
Export albumentations_geometry(const Preprocessing& steps);

/// What to say where a loader or a target cannot be told the steps.
std::string geometry_warning(std::string_view consumer, const Preprocessing& steps);
/// The same where it gets Pillow's filter in place of OpenCV's. None for one of Pillow's.
std::optional<std::string> filter_warning(std::string_view consumer, const Preprocessing& steps);

}  // namespace pixstat::inline exporting
