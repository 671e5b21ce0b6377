// Snappy's library decompresses only into one buffer, and pyarrow puts 1,024 images into a page by default. The data is
// its size as a varint, and then literals and copies, each after a tag whose low two bits give its kind.
#include <cstring>

#include "helpers/arrow/unpacker.hpp"

namespace pixstat {
namespace {

class SnappyUnpacker final : public Unpacker {
 public:
  SnappyUnpacker(FileWindow& window, const StoredRange& range)
      : window_(window), at_(range.offset), end_(range.offset + range.size), missing_(range.plain_size) {
    while (take_number(1) >= 0x80) continue;
  }

  Bytes next() override {
    const size_t kept = std::min(size_, history_bytes);
    std::memmove(plain_.data(), plain_.data() + size_ - kept, kept);
    size_ = kept;
    input_ = {};  // The window may have moved.
    while (size_ - kept < std::min(piece_bytes, missing_)) {
      if (literal_bytes_ > 0) {
        add_literal();
      } else if (!read_element()) {
        return {};
      }
    }
    require(size_ - kept <= missing_);
    missing_ -= size_ - kept;
    require(missing_ > 0 || at_ == end_);
    return plain_.bytes().subspan(kept, size_ - kept);
  }

 private:
  /// The reference compressor looks no further back, though the format allows it.
  static constexpr size_t history_bytes = size_t{64} << 10;
  static constexpr size_t piece_bytes = size_t{512} << 10;

  /// Between 1 and `most` bytes.
  Bytes take(size_t most) {
    require(at_ < end_, "its compressed data ends early");
    if (input_.empty()) input_ = window_.at(at_);
    const Bytes taken = input_.first(std::min({most, input_.size(), end_ - at_}));
    input_ = input_.subspan(taken.size());
    at_ += taken.size();
    return taken;
  }

  size_t take_number(size_t bytes) {
    size_t number = 0;
    for (size_t i = 0; i < bytes; ++i) number |= size_t{take(1)[0]} << (8 * i);
    return number;
  }

  void add_literal() {
    const Bytes bytes = take(std::min(literal_bytes_, plain_.size() - size_));
    std::memcpy(plain_.data() + size_, bytes.data(), bytes.size());
    size_ += bytes.size();
    literal_bytes_ -= bytes.size();
  }

  /// False for a copy from before the history.
  bool read_element() {
    const size_t tag = take_number(1);
    const size_t kind = tag % 4;
    const size_t rest = tag / 4;
    if (kind == 0) {
      literal_bytes_ = (rest < 60 ? rest : take_number(rest - 59)) + 1;
      return true;
    }
    const size_t length = kind == 1 ? rest % 8 + 4 : rest + 1;
    const size_t distance = kind == 1 ? rest / 8 * 256 + take_number(1) : take_number(kind == 2 ? 2 : 4);
    if (distance == 0 || distance > size_) return false;
    uint8_t* const to = plain_.data() + size_;
    const uint8_t* const from = to - distance;
    for (size_t i = 0; i < length; ++i) to[i] = from[i];  // They may overlap.
    size_ += length;
    return true;
  }

  FileWindow& window_;
  uint64_t at_;
  uint64_t end_;
  uint64_t missing_;
  Bytes input_;
  size_t literal_bytes_ = 0;
  /// A copy has at most 64 bytes.
  Buffer plain_{history_bytes + piece_bytes + 64};
  size_t size_ = 0;
};

}  // namespace

std::unique_ptr<Unpacker> open_snappy(FileWindow& window, const StoredRange& range) {
  return std::make_unique<SnappyUnpacker>(window, range);
}

}  // namespace pixstat
