#pragma once

#include <optional>
#include <string>

#include "core/base/path.hpp"

/// A format may say whose label an array is, as OME-Zarr does. Its reader then gives the label a path that says so too,
/// IMAGE/(own labels)/NAME, and no guess from names is needed.
namespace pixstat::inline conventions {

/// Their folder, and their series' marker.
inline constexpr std::string_view own_labels_marker = "(own labels)";

inline std::string own_label_path(std::string_view image, std::string_view name) {
  return join_path(join_path(image, own_labels_marker), name);
}

/// The image's path. None unless this is the path of such a label.
inline std::optional<std::string_view> owner_of_label(std::string_view path) {
  const std::string_view folder = folder_of(path);
  return name_in(folder) == own_labels_marker ? std::optional(folder_of(folder)) : std::nullopt;
}

}  // namespace pixstat::inline conventions
