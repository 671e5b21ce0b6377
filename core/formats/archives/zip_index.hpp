#pragma once

#include <string>
#include <unordered_map>

#include "core/formats/archives/zip_directory.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::inline formats {

/// A file in a zip, as fsspec and Hugging Face write it: zip://cat/0.png::x.zip.
struct ZippedPath {
  std::string_view member;
  std::string_view archive;

  /// None for any other path. The result points into `path`.
  static std::optional<ZippedPath> parse(std::string_view path);
};

/// A zip's members, under the names that Python's zipfile gives them.
using ZipIndex = std::unordered_map<std::string, ZipDirectory::Member>;

/// Empty if the directory cannot be read. The stream must seek.
ZipIndex index_zip(Stream& zip);
/// None if its local header is damaged.
std::optional<uint64_t> data_offset_of(const ByteSource& zip, const ZipDirectory::Member& member);
/// Any thread may call it. Throws BadImage.
Buffer read_zipped(const ByteSource& zip, const ZipDirectory::Member& member);

}  // namespace pixstat::inline formats
