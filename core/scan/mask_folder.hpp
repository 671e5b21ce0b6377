#pragma once

#include "core/dataset/storage.hpp"
#include "core/scan/mask_source.hpp"

namespace pixstat::inline scanning {

/// The masks of --mask. Throws Error unless `folder` is a folder within the roots.
std::unique_ptr<MaskSource> open_mask_folder(Source folder, Storage storage, bool heeds_exif, std::string axes);

}  // namespace pixstat::inline scanning
