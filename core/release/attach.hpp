#pragma once

#include <string>
#include <vector>

#include "core/export/normalization.hpp"

namespace pixstat {

struct AttachOptions {
  /// Replaces a framework's numbers even where they are other ones.
  bool force = false;
  bool dry_run = false;
};

struct Change {
  std::string path;
  /// As Statement::text gives them. `before` is empty where there was nothing.
  std::string before;
  std::string after;
};

struct Attached {
  /// Empty if everything was there already.
  std::vector<Change> changes;
  std::vector<std::string> warnings;
};

/// Writes the numbers into a model's file or folder. No file is replaced before all are on the disk. Throws Error.
Attached attach(const Normalization& normalization, const std::string& path, const AttachOptions& options);

}  // namespace pixstat
