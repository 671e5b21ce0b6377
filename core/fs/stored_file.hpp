#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/fs/byte_source.hpp"
#include "core/fs/stream.hpp"

namespace pixstat::inline fs {

/// Tells one state of one file from all others, for the cache.
struct FileVersion {
  /// Which file it is. Empty if a change to it could go unnoticed, so that nothing may be cached.
  std::string identity;
  /// Changes whenever the file does.
  std::string state;
};

/// Writes to mapped pages, as by numpy.memmap, need not move a file's times, so nothing may be kept of a file that has
/// a writer. Asking costs system calls, which a caller may put off until it has not found the version in the cache.
enum class WriterCheck { at_opening, by_caller };

/// A file in a folder, on a server, in a pipe or in an archive, which has not been opened yet. One thread uses it at a
/// time. Calls throw std::system_error, or Error.
class StoredFile {
 public:
  /// Is told the size of each read, and may throw to end the reading.
  using OnRead = std::function<void(uint64_t)>;

  explicit StoredFile(std::string label) : label_(std::move(label)) {}
  virtual ~StoredFile() = default;

  /// For reading by range. Null for what can only be streamed. This object must outlive the result.
  virtual SharedBytes open(const OnRead& on_read) = 0;
  /// For reading from front to back.
  virtual std::unique_ptr<Stream> open_stream(const OnRead& on_read);
  /// Call it before the opening if `version` is needed.
  virtual void track_version(WriterCheck /*check*/) {}
  /// The file's version when it was opened, so that a change during the reading gives another.
  virtual FileVersion version() const { return {}; }

  /// Where that hides latency, starts to fetch all of a file of up to `max_whole` bytes, or else its first `head`
  /// bytes. Returns the most that it will hold.
  virtual uint64_t prefetch(uint64_t /*max_whole*/, uint64_t /*head*/) { return 0; }
  /// The same for a file whose version only a request tells.
  virtual uint64_t prefetch_version(uint64_t /*head*/) { return 0; }
  virtual void await_prefetch() {}
  virtual size_t held_bytes() const { return 0; }
  /// The file's path on this machine, or null.
  virtual const std::string* location() const { return nullptr; }
  /// For a file with a location: `open` gives what its next opening would.
  virtual void open_next_with(const std::function<File()>& /*open*/) {}

  /// The file's name in messages. Empty for a member of a container.
  const std::string& label() const { return label_; }

 private:
  std::string label_;
};

/// Makes a file anew for each user.
using FileMaker = std::function<std::unique_ptr<StoredFile>()>;

/// Opens the file to learn its version.
FileVersion version_of(StoredFile& file);

std::unique_ptr<StoredFile> memory_file(SharedBytes bytes);
/// Each opening calls `load`.
std::unique_ptr<StoredFile> deferred_file(std::function<SharedBytes()> load, std::string label = "");

/// A stream that reads no more of the file than it is asked for.
std::unique_ptr<Stream> range_stream(SharedBytes file);

}  // namespace pixstat::inline fs
