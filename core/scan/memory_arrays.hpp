#pragma once

#include "core/formats/chunked/chunked_array.hpp"
#include "core/scan/accumulator.hpp"

// Readers of another program's arrays, and of their masks. Errors begin with `name`.
namespace pixstat::inline scanning {

Error unfit(const std::string& name, std::string_view fault);

/// Its units refer to the view's memory, and are named by their index along N.
std::unique_ptr<Reader> open_view(const ArrayView& view, std::string letters, const std::string& name);
/// Its blocks are the chunks. `array` must outlive it.
ChunkedArray as_chunked(const BlockArray& array);

/// The item's mask for each unit of an array with these axes.
std::unique_ptr<Reader> open_masks(const MemoryItem& item, const ArrayAxes& axes);
/// The item's mask of H x W, again and again.
std::unique_ptr<Reader> open_common_mask(const MemoryItem& item);

}  // namespace pixstat::inline scanning
