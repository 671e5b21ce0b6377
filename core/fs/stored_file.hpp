#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/fs/byte_source.hpp"
#include "core/fs/stream.hpp"
#include "pixstat/allowed_roots.hpp"

namespace pixstat::inline fs {

/// Tells one state of one file from all others, for the cache.
struct FileVersion {
  /// Which file it is. Empty if a change to it could go unnoticed, so that nothing may be cached.
  std::string identity;
  /// Changes whenever the file does.
  std::string state;
};

/// A file in a folder, a bucket, a pipe or an archive, which has not been opened yet. One thread uses it at a time.
/// Calls throw std::system_error, or Error.
class StoredFile {
 public:
  /// Is told the size of each read, and may throw to end the reading.
  using OnRead = std::function<void(uint64_t)>;

  /// `label` is its name in messages.
  explicit StoredFile(std::string label) : label_(std::move(label)) {}
  virtual ~StoredFile() = default;

  /// For reading by range. Null for what can only be streamed. This object must outlive the result.
  virtual SharedBytes open(const OnRead& on_read) = 0;
  /// For reading from front to back.
  virtual std::unique_ptr<Stream> open_stream(const OnRead& on_read);
  /// Call it before the opening if `version` is needed, which costs system calls.
  virtual void track_version() {}
  /// Its version when it was opened, so that a change during the reading gives another.
  virtual FileVersion version() const { return {}; }

  /// Where that hides latency, starts to fetch all of a file of up to `max_whole` bytes, or else its first `head`
  /// bytes. Returns how many it will hold.
  virtual uint64_t prefetch(uint64_t /*max_whole*/, uint64_t /*head*/) { return 0; }
  virtual void await_prefetch() {}
  virtual size_t held_bytes() const { return 0; }
  /// Its path on this machine, or null.
  virtual const std::string* location() const { return nullptr; }
  /// For a file with a location: `open` gives what its next opening would.
  virtual void open_next_with(const std::function<File()>& /*open*/) {}

  const std::string& label() const { return label_; }

  /// The file of this name in the same folder, or null. It asks the storage, unless `set_sibling` has the answer.
  std::shared_ptr<StoredFile> sibling(const std::string& name) const;
  /// The names in its folder, in order, that begin with its own up to the last dot, and with that dot. It asks the
  /// storage, unless `set_namesakes` has the answer.
  std::vector<std::string> namesakes() const { return namesakes_ ? *namesakes_ : find_namesakes(); }
  void set_namesakes(std::vector<std::string> names) { namesakes_ = std::move(names); }
  /// The file at a path that this one holds, which is absolute or starts in its folder. Null if there is none, or if
  /// the storage cannot reach it.
  virtual std::unique_ptr<StoredFile> follow(const std::string& /*path*/) const { return nullptr; }
  /// For whoever has listed the folder. Null says that there is no such file.
  void set_sibling(std::string_view name, std::shared_ptr<StoredFile> file) {
    siblings_.emplace_back(name, std::move(file));
  }

 private:
  virtual std::unique_ptr<StoredFile> find_sibling(const std::string& /*name*/) const { return nullptr; }
  virtual std::vector<std::string> find_namesakes() const { return {}; }

  std::string label_;
  std::optional<std::vector<std::string>> namesakes_;
  std::vector<std::pair<std::string, std::shared_ptr<StoredFile>>> siblings_;
};

/// `roots` must outlive it. With `may_be_a_pipe`, opening it as a stream waits for a writer, and "-" is standard input.
std::unique_ptr<StoredFile> disk_file(std::string location, std::string label, const AllowedRoots& roots,
                                      bool may_be_a_pipe = false);
std::unique_ptr<StoredFile> memory_file(SharedBytes bytes);
/// Each opening calls `load`.
std::unique_ptr<StoredFile> deferred_file(std::function<Buffer()> load);

/// A stream that reads no more of the file than it is asked for.
std::unique_ptr<Stream> range_stream(SharedBytes file);

}  // namespace pixstat::inline fs
