#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <system_error>
#include <utility>

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"

namespace pixstat::inline base {

/// An owned file descriptor. Failures are std::system_error and name no path: the caller knows the name to show.
class File {
 public:
  /// Takes what a system call returned, and throws its errno if that is negative.
  explicit File(int descriptor);
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  /// Returns at once even for a pipe that nobody writes to.
  static File open(const std::string& path);
  /// Waits for a pipe's writer. "-" is standard input.
  static File open_stream(const std::string& path);

  struct Status {
    bool regular;
    uint64_t size;
    uint64_t device;
    uint64_t inode;
    /// mtime and ctime, since 1970.
    std::chrono::nanoseconds modified;
    std::chrono::nanoseconds changed;
  };
  Status status() const;
  /// Whether any process has it open or mapped for writing. False where the system cannot tell.
  bool has_writer() const;

  /// Returns 0 only at the end.
  size_t read_some(MutableBytes into) const;
  /// Fills `into` unless the file ends first. Several threads may call it at once.
  size_t read_at(uint64_t offset, MutableBytes into) const;
  /// Hands over all from `offset` on, a piece at a time.
  void read_pieces(uint64_t offset, const std::function<void(Bytes)>& use) const;
  void write(Bytes bytes) const;

  int descriptor() const { return descriptor_; }
  /// A path that leads to this very file, whatever has become of its name.
  std::string alias() const;

 private:
  int descriptor_;
};

/// Raises the process's limit on open files as far as it may, and returns it.
uint64_t allow_all_descriptors();

/// A fault of this one name. Any other is the disk's or the process's, and may strike any file.
bool is_about_the_file(std::error_code code);

Error cannot_read(std::string_view label, std::error_code code);

}  // namespace pixstat::inline base
