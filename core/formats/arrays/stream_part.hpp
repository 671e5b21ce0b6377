#pragma once

#include <algorithm>

#include "core/fs/stream.hpp"

namespace pixstat::inline formats {

/// The next `size` bytes of a stream, which must outlive it. Throws BrokenContainer if there are fewer.
class StreamPart final : public Stream {
 public:
  StreamPart(Stream& whole, uint64_t size) : whole_(whole), remaining_(size) {}

  /// Moves the whole stream to this part's end.
  void skip() {
    const uint64_t end = whole_.position() + remaining_;
    if (remaining_ == 0 || end > whole_.seekable_size().value_or(0)) return drain();
    whole_.seek(end);
    remaining_ = 0;
  }

 private:
  size_t fetch(uint64_t /*position*/, MutableBytes into) override {
    const size_t count = whole_.read(into.first(std::min<uint64_t>(into.size(), remaining_)));
    if (count == 0 && remaining_ > 0) throw BrokenContainer("is cut short");
    remaining_ -= count;
    return count;
  }

  Stream& whole_;
  uint64_t remaining_;
};

}  // namespace pixstat::inline formats
