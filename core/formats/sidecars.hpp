#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/formats/reader.hpp"
#include "core/fs/stored_file.hpp"

/// A sidecar is a file that belongs to the image beside it, and is named after it: a.tif.msk, a.tif.aux.xml. Listings,
/// archives, shards and the cache go by these functions to keep the two together.
namespace pixstat::inline formats {

/// The paths at which this image's sidecars would lie. Empty for a format that has none.
std::vector<std::string> sidecars_of(std::string_view image);
/// The path of the image that this is a sidecar of, or empty.
std::string_view image_of_sidecar(std::string_view path);
/// Whether it is named like a sidecar, of whatever file. It is then no image, even if it is a TIFF.
bool is_sidecar_name(std::string_view path);
/// False where it cannot change the image's numbers, as for an .aux.xml that holds only a projection.
bool affects_values(std::string_view path, const ByteSource& sidecar);
/// With a note if it would change the numbers of an image whose format has no sidecars.
Skipped skipped_sidecar(std::string_view path, const ByteSource& sidecar);

/// For the cache: changes when a sidecar or a data file changes, appears or disappears, and with what the dataset says
/// of the image's axes. None if a change could go unnoticed.
std::optional<std::string> version_of_sidecars(StoredFile& image, std::string_view path);

}  // namespace pixstat::inline formats
