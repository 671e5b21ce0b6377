#pragma once

#include "core/document/tally.hpp"

namespace pixstat::inline document {

/// Why a scan or a listing of these sources has no images. `found` are the other things, such as "3 .txt files".
std::string no_images_message(const std::vector<std::string>& sources, const std::vector<std::string>& found,
                              const Options& options, bool has_failures);

/// Throws Error where there should be no result: no images, more failed than used, or any under --strict. A document
/// that `is_part` of a whole is spared the first two.
void refuse_if_unfit(const Document& document, const DatasetTally& tally, const Notes& notes, bool is_part);

}  // namespace pixstat::inline document
