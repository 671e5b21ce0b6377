#include "core/formats/images/fast_jpeg/intervals.hpp"

#include <algorithm>
#include <cstring>

namespace pixstat::fast_jpeg {

PlainStream unstuff(const Baseline& image) {
  constexpr uint8_t first_restart = 0xD0;
  constexpr uint8_t end_of_image = 0xD9;

  PlainStream stream{Buffer(image.data.size() + PlainStream::slack_bytes)};
  size_t size = 0;
  Bytes rest = image.data;
  const auto copy_up_to_marker = [&] {
    for (;;) {
      const size_t at = as_text(rest).find('\xFF');
      if (at == std::string_view::npos || at + 1 == rest.size()) throw Irregular();
      std::memcpy(stream.bytes.data() + size, rest.data(), at + 1);
      const uint8_t marker = rest[at + 1];
      rest = rest.subspan(at + 2);
      size += at;
      if (marker != 0) return marker;
      ++size;
    }
  };

  for (size_t left = image.mcus(); left > 0;) {
    const size_t mcus = image.restart_interval == 0 ? left : std::min(left, image.restart_interval);
    left -= mcus;
    const size_t begin = size;
    if (copy_up_to_marker() != (left == 0 ? end_of_image : first_restart + stream.intervals.size() % 8))
      throw Irregular();
    stream.intervals.push_back({begin * 8, size * 8, mcus});
  }
  std::fill_n(stream.bytes.data() + size, PlainStream::slack_bytes, 0);
  return stream;
}

}  // namespace pixstat::fast_jpeg
