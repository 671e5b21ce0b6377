#pragma once

#include "core/source/source.hpp"

namespace pixstat {

/// What lies directly in a folder.
struct Overview {
  struct Entry {
    std::string name;
    /// Or else a container.
    bool is_folder;
  };

  /// The first by name.
  std::vector<Entry> entries;
  uint64_t unlisted = 0;
  /// Files that are named like images.
  uint64_t images = 0;
};

/// Opens no file, and passes over the links that lead past the fence. A file's overview is empty. Throws Error.
Overview browse(const Source& folder, const Reading& reading);

}  // namespace pixstat
