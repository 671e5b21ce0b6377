#pragma once

#include "core/formats/reader.hpp"
#include "core/scan/mask_source.hpp"
#include "pixstat/scan.hpp"

namespace pixstat {

/// The masks of --mask. Throws Error unless `folder` is a folder within the roots.
std::unique_ptr<MaskSource> open_mask_folder(Source folder, const AllowedRoots& roots, bool heeds_exif,
                                             std::string axes);

}  // namespace pixstat
