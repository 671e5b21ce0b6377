#pragma once

#include <array>
#include <string_view>

/// The words by which tables, records and lists name their columns. Letter case does not matter.
namespace pixstat::inline conventions {

/// The features under which a tf.Example usually has its image, the likelier first.
inline constexpr std::array<std::string_view, 2> example_image_keys{"image/encoded", "image"};

/// Only a manifest has this column.
inline constexpr std::string_view manifest_heading = "bytes_hash";

/// Whether each cell is a whole image, as under "image", "pixels" or "observation.image".
bool is_image_heading(std::string_view heading);
/// Whether each cell is one pixel, as under "pixel17" or "px_3".
bool is_pixel_heading(std::string_view heading);
/// Whether the cells are runs of numbers that describe masks or boxes, as under Kaggle's "EncodedPixels".
bool is_run_length_heading(std::string_view heading);
/// Whether the cells may name files, as under "image_path", "ImageId" or "fname".
bool is_path_heading(std::string_view heading);

}  // namespace pixstat::inline conventions
