#pragma once

#include "pixstat/export.hpp"

namespace pixstat::inline exporting {

/// Whether the decoder gives other values than those that the dataset stores.
bool alters(Decoder decoder, const Normalization& dataset);

/// Floats in memory that lie in 0 to 1, as the 8-bit images that they were made of. Other numbers stay as they are.
Normalization as_images(Normalization dataset);

/// The numbers of the values that the decoder gives. Throws Error, which names `loader`, where they cannot be computed.
Normalization seen_through(Decoder decoder, const Normalization& dataset, std::string_view loader);

/// What to say when such numbers are written.
std::string eight_bits_warning(std::string_view loader);

}  // namespace pixstat::inline exporting
