#pragma once

#include "core/formats/reader.hpp"

namespace pixstat::inline formats {

/// Gives an image for each row of a CSV of pixels, named by its index. Null, with nothing read, for any other text.
std::unique_ptr<Reader> open_pixel_csv(Stream& stream, std::string_view path, const ReadOptions& options);

}  // namespace pixstat::inline formats
