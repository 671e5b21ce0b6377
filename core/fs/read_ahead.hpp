#pragma once

#include <memory>
#include <span>

#include "core/fs/stored_file.hpp"
#include "pixstat/allowed_roots.hpp"

namespace pixstat::inline fs {

/// A worker opens and reads one file at a time, which leaves a disk mostly idle, and a core too if the disk is remote.
/// This asks the kernel to fetch files ahead and, where opening is slow, opens them on threads of its own.
class ReadAhead {
 public:
  /// `roots` must outlive it.
  ReadAhead(const AllowedRoots& roots, size_t workers);

  /// For files with a location, which will be opened soon. It tries the last, and does nothing more if that one comes
  /// at once. It never fails. Several threads may call it.
  void start(std::span<StoredFile* const> files, bool will_be_read);

 private:
  class Openers;

  const AllowedRoots& roots_;
  std::shared_ptr<Openers> openers_;
};

}  // namespace pixstat::inline fs
