#include "core/formats/images/fast_jpeg/intervals.hpp"

#include <algorithm>
#include <cstring>

namespace pixstat::fast_jpeg {

void PlainStream::copy_up_to_marker(Bytes& rest) {
  for (;;) {
    const size_t at = as_text(rest).find('\xFF');
    if (at == std::string_view::npos || at + 1 == rest.size()) throw Irregular();
    std::memcpy(bytes_.data() + size_, rest.data(), at + 1);
    size_ += at;
    rest = rest.subspan(at);
    if (rest[1] != 0) return;
    ++size_;
    rest = rest.subspan(2);
  }
}

std::vector<Interval> PlainStream::add_scan(Bytes& rest, size_t mcus, size_t restart_interval) {
  constexpr uint8_t first_restart = 0xD0;
  std::vector<Interval> intervals;
  for (size_t left = mcus;; rest = rest.subspan(2)) {
    const size_t begin = size_;
    copy_up_to_marker(rest);
    intervals.push_back({begin * 8, size_ * 8, restart_interval == 0 ? left : std::min(left, restart_interval)});
    if ((left -= intervals.back().mcus) == 0) break;
    if (rest[1] != first_restart + (intervals.size() - 1) % 8) throw Irregular();
  }
  std::fill_n(bytes_.data() + size_, slack_bytes, 0);
  return intervals;
}

}  // namespace pixstat::fast_jpeg
