#pragma once

#include <map>

#include "core/dataset/source.hpp"

namespace pixstat::inline dataset {

/// What lies directly in a folder.
struct Overview {
  /// The first folders and likely containers by name, each with whether it is a folder.
  std::map<std::string, bool> entries;
  uint64_t unlisted = 0;
  /// Files that are named like images.
  uint64_t images = 0;
  /// All that are not hidden. Only its content shows what a file such as a DICOM slice without an extension is.
  uint64_t files = 0;

  void add(const std::string& name, bool is_folder);
};

/// Opens no file, and skips the links that lead outside the allowed roots. A file's overview is empty. Throws
/// Error.
Overview browse(const Source& folder, const Storage& storage);

}  // namespace pixstat::inline dataset
