#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/bytes.hpp"
#include "core/base/file.hpp"

namespace pixstat {

/// A view of an image file: in memory or, for the formats that seek, still on disk.
class Encoded {
 public:
  explicit Encoded(Bytes bytes) : bytes_(bytes), size_(bytes.size()) {}
  Encoded(const File& file, uint64_t size) : file_(&file), size_(size) {}

  uint64_t size() const { return size_; }
  /// Empty for a file on disk.
  Bytes bytes() const { return bytes_; }

  /// Fills `into` unless the file ends first. Several threads may call it at once.
  size_t read_at(uint64_t offset, MutableBytes into) const {
    if (offset >= size_) return 0;
    if (file_ != nullptr) return file_->read_at(offset, into);
    const size_t count = std::min(into.size(), size_ - offset);
    std::copy_n(&bytes_[offset], count, into.data());
    return count;
  }

 private:
  Bytes bytes_;
  const File* file_ = nullptr;
  uint64_t size_;
};

}  // namespace pixstat
