#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/base/bytes.hpp"
#include "core/base/file.hpp"

namespace pixstat::inline fs {

/// A file's bytes, read by range. Several threads may read at once.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  virtual uint64_t size() const = 0;
  /// Fills `into` unless the file ends first, and returns how much it filled.
  virtual size_t read_at(uint64_t offset, MutableBytes into) const = 0;
  /// The whole file if it is in memory, and otherwise nothing.
  virtual Bytes bytes() const { return {}; }
  /// False where each read is a request to a server.
  virtual bool seeks_quickly() const { return true; }
  /// Whether a process is known to have the file open or mapped for writing.
  virtual bool has_writer() const { return false; }
};

class MemorySource final : public ByteSource {
 public:
  /// A view, which `bytes` must outlive.
  explicit MemorySource(Bytes bytes) : bytes_(bytes) {}
  explicit MemorySource(Buffer buffer) : buffer_(std::move(buffer)), bytes_(buffer_.bytes()) {}

  uint64_t size() const override { return bytes_.size(); }
  Bytes bytes() const override { return bytes_; }
  size_t read_at(uint64_t offset, MutableBytes into) const override {
    if (offset >= size()) return 0;
    const size_t count = std::min(into.size(), size() - offset);
    std::copy_n(&bytes_[offset], count, into.data());
    return count;
  }

 private:
  Buffer buffer_;
  Bytes bytes_;
};

/// The first `size` bytes of a regular file.
class FileSource final : public ByteSource {
 public:
  FileSource(File file, uint64_t size) : file_(std::move(file)), size_(size) {}

  uint64_t size() const override { return size_; }
  size_t read_at(uint64_t offset, MutableBytes into) const override {
    return offset < size_ ? file_.read_at(offset, into.first(std::min(into.size(), size_ - offset))) : 0;
  }
  bool has_writer() const override { return file_.has_writer(); }

 private:
  File file_;
  uint64_t size_;
};

using SharedBytes = std::shared_ptr<const ByteSource>;

/// `size` bytes of another source, from `offset` on.
class RangeSource final : public ByteSource {
 public:
  RangeSource(SharedBytes whole, uint64_t offset, uint64_t size)
      : whole_(std::move(whole)), offset_(offset), size_(size) {}

  uint64_t size() const override { return size_; }
  size_t read_at(uint64_t offset, MutableBytes into) const override {
    return offset < size_ ? whole_->read_at(offset_ + offset, into.first(std::min(into.size(), size_ - offset))) : 0;
  }

 private:
  SharedBytes whole_;
  uint64_t offset_;
  uint64_t size_;
};

}  // namespace pixstat::inline fs
