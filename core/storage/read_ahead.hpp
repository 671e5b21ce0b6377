#pragma once

#include <memory>
#include <span>

#include "core/storage/stored_file.hpp"

namespace pixstat {

/// A worker opens and reads one file at a time, which leaves a disk mostly idle, and a core too if the disk is remote.
/// Where that is so, this opens files on threads of its own, and asks the kernel to fetch them.
class ReadAhead {
 public:
  /// `roots` must outlive it.
  ReadAhead(const AllowedRoots& roots, size_t workers);

  /// For files with a location, which will be opened soon. It tries the last, and does nothing more if that one comes
  /// at once. Several threads may call it.
  void start(std::span<StoredFile* const> files, bool will_be_read);

 private:
  class Openers;
  std::shared_ptr<Openers> openers_;
};

}  // namespace pixstat
