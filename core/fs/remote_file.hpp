#pragma once

#include "core/fs/connection.hpp"
#include "core/fs/stored_file.hpp"

namespace pixstat::inline fs {

/// One version of a file on a server that can be read by range.
struct RemoteObject {
  std::string label;
  uint64_t size = 0;
  FileVersion version;
  /// Exactly `count` bytes from `first` on. Several threads call it at once. Throws Error, also if the file has
  /// changed.
  std::function<Buffer(Connection&, uint64_t first, uint64_t count)> read;
};

/// It fetches ranges side by side, and as a stream ahead of its reader. `start` is null, or holds its first bytes. The
/// pool must outlive it.
std::unique_ptr<StoredFile> remote_file(RemoteObject object, ConnectionPool& pool, SharedBytes start = nullptr);

}  // namespace pixstat::inline fs
