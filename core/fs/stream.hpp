#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "core/base/bytes.hpp"
#include "core/base/file.hpp"

namespace pixstat::inline fs {

class ByteSource;

/// A container cannot be read to its end. The message follows its name: "ends inside a.jpg".
class BrokenContainer : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bytes read from front to back, through a buffer, by one thread at a time.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Fills `into` unless the stream ends first, and returns how much it filled.
  size_t read(MutableBytes into);
  /// Memory grows as the data arrives, so a size that a file only claims costs none.
  Buffer read_up_to(uint64_t size);
  /// The next `size` bytes, or as many as there are, without moving on. Valid until the next call.
  Bytes peek(size_t size);
  /// Whatever comes next, without a copy; empty at the end. Valid until the next call.
  Bytes next_piece();
  /// Reads to the end, which is where checksums are.
  void drain();

  /// Set for a stream that can seek.
  virtual std::optional<uint64_t> seekable_size() const { return std::nullopt; }
  uint64_t position() const { return fetched_ - unread_.size(); }
  void seek(uint64_t position);
  /// The file that it reads, if that can be read by range. It may outlive the stream. See `random_access`.
  virtual std::shared_ptr<const ByteSource> whole_file() const { return nullptr; }
  /// Leaves a range for another thread to read, and counts it as read. Returns the whole file, which may outlive the
  /// stream, or null where reading by range is slow.
  virtual std::shared_ptr<const ByteSource> lend(uint64_t /*offset*/, uint64_t /*size*/) { return nullptr; }

 protected:
  /// Returns 0 only at the end. `position` matters only to a stream that can seek.
  virtual size_t fetch(uint64_t position, MutableBytes into) = 0;

 private:
  size_t fetch_next(MutableBytes into);

  Buffer buffer_;
  Bytes unread_;
  uint64_t fetched_ = 0;
  /// After a seek, perhaps only a header is wanted. So pieces then start this many halvings smaller.
  unsigned halvings_ = 0;
};

class FileStream : public Stream {
 public:
  /// `on_read` hears of every read's size, and may throw to end the reading.
  FileStream(File file, std::function<void(uint64_t)> on_read);
  std::optional<uint64_t> seekable_size() const override { return size_; }
  std::shared_ptr<const ByteSource> whole_file() const override;
  std::shared_ptr<const ByteSource> lend(uint64_t offset, uint64_t size) override;

 private:
  size_t fetch(uint64_t position, MutableBytes into) override;

  File file_;
  std::function<void(uint64_t)> on_read_;
  std::optional<uint64_t> size_;
  std::shared_ptr<const ByteSource> lent_file_;
  uint64_t lent_end_ = 0;
  uint64_t lent_in_a_row_ = 0;
  uint64_t hinted_end_ = 0;
};

}  // namespace pixstat::inline fs
