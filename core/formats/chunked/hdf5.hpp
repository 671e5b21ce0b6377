#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/formats/reader.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::inline formats {

/// For a file whose start does not show its format. Null unless an HDF5 file follows a user block. It may use the
/// stream up, unless that has a `whole_file`.
std::unique_ptr<Reader> open_after_user_block(Stream& stream, std::string_view path, const ReadOptions& options);

/// The values of a small dataset that is stored in one piece, and none of any other. Throws BadImage.
std::vector<double> read_hdf5_numbers(const ByteSource& file, const std::string& path);

}  // namespace pixstat::inline formats
