#pragma once

#include <string_view>

namespace pixstat::inline conventions {

// What operating systems, download tools and published datasets put into folders.

/// Whether any part of the path is hidden, or something that an operating system, GDAL or pixstat leaves behind.
bool is_ignored(std::string_view path);

/// In the Hub's cache, the files in the second of these folders are links to those in the first.
inline constexpr std::string_view hub_blobs = "blobs", hub_snapshots = "snapshots";
/// Whether the path is that of a file in `hub_blobs`, which is named by its hash.
bool is_hub_blob(std::string_view path);
/// What `map` or `filter` of Hugging Face's datasets leaves beside the table whose rows it repeats.
bool is_transform_cache_name(std::string_view path);

/// How many folders above its own a list's dataset begins: 1 for COCO's annotations, 2 for VOC's ImageSets/Main.
size_t depth_of_list(std::string_view folder, std::string_view name);

}  // namespace pixstat::inline conventions
