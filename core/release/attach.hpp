#pragma once

#include <string>
#include <vector>

#include "core/export/normalization.hpp"

namespace pixstat::inline release {

struct AttachOptions {
  /// Replaces a framework's existing numbers, or its loader's defaults, even if they differ.
  bool force = false;
  bool dry_run = false;
  /// Adds a section to the model card. One that is there is always kept up to date.
  bool card = false;
};

struct Change {
  std::string path;
  /// In the format of Statement::text. `before` is empty if there were no numbers.
  std::string before;
  std::string after;
};

struct Attached {
  /// Empty if everything was there already.
  std::vector<Change> changes;
  std::vector<std::string> warnings;
  /// What to feed the model.
  std::string feed;
};

/// Writes the numbers into a model's file or folder, for the model's input that they name. No file is replaced before
/// all are on the disk. Throws Error.
Attached attach(const Normalization& normalization, const std::string& path, const AttachOptions& options);

}  // namespace pixstat::inline release
