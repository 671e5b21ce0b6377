#pragma once

#include <vector>

#include "core/formats/images/fast_jpeg/frame.hpp"

namespace pixstat::fast_jpeg {

inline constexpr uint8_t end_of_image = 0xD9;

/// The bits from one restart marker to the next, which hold `mcus` MCUs and up to 7 bits of padding.
struct Interval {
  uint64_t begin;
  uint64_t end;
  size_t mcus;

  bool ends_at(uint64_t bit) const { return bit <= end && end < bit + 8; }
};

/// The bits of a file's scans, without stuffing and markers.
class PlainStream {
 public:
  /// So much may be read past the last interval, which is more than a block takes.
  static constexpr size_t slack_bytes = 320;

  explicit PlainStream(size_t file_bytes) : bytes_(file_bytes + slack_bytes) {}

  /// Takes the scan that `rest` begins with, and leaves `rest` at the marker after it. Throws Irregular unless exactly
  /// the expected restart markers come first.
  std::vector<Interval> add_scan(Bytes& rest, size_t mcus, size_t restart_interval);
  const uint8_t* data() const { return bytes_.bytes().data(); }

 private:
  void copy_up_to_marker(Bytes& rest);

  Buffer bytes_;
  size_t size_ = 0;
};

}  // namespace pixstat::fast_jpeg
