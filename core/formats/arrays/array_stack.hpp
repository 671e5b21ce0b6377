#pragma once

#include "core/formats/arrays/strided_array.hpp"

namespace pixstat::inline formats {

/// Gives the units of the array that fills the rest of the stream, or says why it is unread. They are named by their
/// index along N; without that axis, the one unit has no name.
std::unique_ptr<Reader> open_array_stack(Stream& stream, AxesOrUnread reading, StoredType stored,
                                         bool fortran_order = false);

/// Gives the units of a stream of bytes that has no header, by --shape.
std::unique_ptr<Reader> open_raw_bytes(Stream& stream, std::string_view path, const ReadOptions& options);
bool is_raw_name(std::string_view path);
/// What is recorded of such a stream without --shape.
Skipped skipped_raw_bytes();

}  // namespace pixstat::inline formats
