#include "core/accumulate/class_counter.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "core/accumulate/mask.hpp"

namespace pixstat::inline accumulate {
namespace {

/// With more values than this, a label map has regions, where a photograph has lone pixels.
constexpr size_t max_scattered_values = 48;

/// A bit for each of up to 64 bytes, which is set if it differs from the byte `step` further on.
uint64_t changes_in(const uint8_t* bytes, size_t count, size_t step) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t changes = 0;
  if (count < 8) {
    for (size_t i = 0; i < count; ++i) changes |= uint64_t{bytes[i] != bytes[i + step] ? 1U : 0U} << i;
    return changes;
  }
  const auto add_word = [&](size_t at) {
    constexpr uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    uint64_t own = 0;
    uint64_t next = 0;
    std::memcpy(&own, bytes + at, sizeof own);
    std::memcpy(&next, bytes + at + step, sizeof next);
    const uint64_t differences = own ^ next;
    const uint64_t high_bits = (((differences & low_bits) + low_bits) | differences) & ~low_bits;
    changes |= (high_bits * 0x0002040810204081 >> 56) << at;  // The product gathers them in its last byte.
  };
  if (count < 64) {
    for (size_t at = 0; at < count; at += 8) add_word(std::min(at, count - 8));
  } else if (std::memcmp(bytes, bytes + step, 64) != 0) {
    for (size_t at = 0; at < 64; at += 8) add_word(at);
  }
  return changes;
}

/// Calls `use` with the first pixel and the end of each run of equal ones, until it returns false. The ends are found
/// many at a time, since a branch for each would be mispredicted.
template <class Use>
void for_each_run(const uint8_t* row, Span pixels, uint32_t pixel_bytes, Use use) {
  size_t first = pixels.first;
  const size_t last_byte = (pixels.end() - 1) * pixel_bytes;
  for (size_t at = first * pixel_bytes; at < last_byte; at += 64) {
    for (uint64_t bits = changes_in(row + at, std::min<size_t>(last_byte - at, 64), pixel_bytes); bits != 0;
         bits &= bits - 1) {
      const auto offset = static_cast<uint32_t>(at + std::countr_zero(bits));
      if (offset < first * pixel_bytes) continue;  // Another byte of the same pixel.
      const size_t end = (pixel_bytes == 1 ? offset : offset / pixel_bytes) + 1;
      if (!use(std::exchange(first, end), end)) return;
    }
  }
  use(first, pixels.end());
}

/// One bit stands for 0 and 1, as it does in an array of booleans.
Levels class_levels(Levels levels) {
  if (levels[1] != levels.back()) return levels;
  for (uint8_t& level : levels) level = level != 0 ? 1 : 0;
  return levels;
}

bool is_whole_between(double value, double low, double high) {
  return value >= low && value <= high && static_cast<double>(static_cast<int64_t>(value)) == value;
}

}  // namespace

struct ClassCounter::Geometry {
  /// How often each stored pixel along one axis is in the preprocessed image.
  class Repeats {
   public:
    Repeats(const Taps& nearest, size_t size, bool is_flipped) : before_(size + 1) {
      for (size_t i = 0; i < nearest.kept().count; ++i)
        ++before_[1 + (is_flipped ? size - 1 - nearest.first(i) : nearest.first(i))];
      std::partial_sum(before_.begin(), before_.end(), before_.begin());
      const Span reach = nearest.reach();
      reach_ = {is_flipped ? size - reach.end() : reach.first, reach.count};
    }

    /// Of `count` pixels that lie `step` apart.
    uint64_t of(size_t first, size_t count = 1, size_t step = 1) const {
      if (step == 1) return before_[first + count] - before_[first];
      uint64_t sum = 0;
      for (size_t at = first; at < first + count * step; at += step) sum += before_[at + 1] - before_[at];
      return sum;
    }

    /// The pixels of a block's rows that may be in it. The others may not have been decoded.
    Span within(const PixelBlock& block) const {
      const auto index_at = [&](size_t x) {
        return std::min((std::max(x, block.x) - block.x + block.x_step - 1) / block.x_step, block.width);
      };
      return {index_at(reach_.first), index_at(reach_.end()) - index_at(reach_.first)};
    }

   private:
    std::vector<uint32_t> before_;
    Span reach_;
  };

  Repeats columns;
  Repeats rows;
};

ClassCounter::ClassCounter(const ImageInfo& info, LabelOdds odds, const Preprocessing* steps, Orientation orientation)
    : type_(info.type),
      samples_(info.samples),
      colors_(info.samples - (info.alpha ? 1 : 0)),
      levels_(info.levels != nullptr ? std::optional(class_levels(*info.levels)) : std::nullopt),
      rescale_(info.rescale.value_or(Rescale())),
      is_as_stored_(!levels_ && rescale_.is_identity()),
      is_nodata_(info.nodata),
      odds_(odds) {
  if (colors_ != 1 && colors_ != 3) counts_.refuse(NoClasses::bands);
  if (steps == nullptr || counts_.is_refused()) return;
  Preprocessing by_nearest = *steps;
  by_nearest.interpolation = Interpolation::nearest;
  const auto [width, height] = upright_size(info, orientation);
  auto [across, down] = Preprocessor(by_nearest, width, height, nullptr).nearest_taps();
  if (orientation.swaps_sides()) std::swap(across, down);
  geometry_ = std::make_shared<Geometry>(Geometry{{across, info.width, orientation.starts_at_right()},
                                                  {down, info.height, orientation.starts_at_bottom()}});
}

std::unique_ptr<ClassCounter> ClassCounter::for_part() const {
  auto part = std::make_unique<ClassCounter>(*this);
  part->counts_.values.clear();
  return part;
}

void ClassCounter::consume(const PixelBlock& block) {
  if (block.plane && samples_ > 1) counts_.refuse(NoClasses::picture);
  const Span taken = geometry_ ? geometry_->columns.within(block) : Span{0, block.width};
  if (taken.count == 0 || counts_.is_refused()) return;
  counts_.values.reserve(max_scattered_values + 1);
  with_sample_type(type_, [&]<class T>(T) {
    for (size_t y = 0; y < block.height && !counts_.is_refused(); ++y) {
      const uint64_t times = geometry_ ? geometry_->rows.of(block.y + y * block.y_step) : 1;
      if (times > 0) count_row(reinterpret_cast<const T*>(block.data + y * block.stride_bytes), taken, block, times);
      drop_if_picture();
    }
  });
}

template <class T>
void ClassCounter::count_row(const T* row, Span taken, const PixelBlock& block, uint64_t times) {
  const auto count_run = [&](size_t x, size_t end) {
    ++runs_;
    lone_pixels_ += end == x + 1 ? 1 : 0;
    const uint64_t count =
        geometry_ ? geometry_->columns.of(block.x + x * block.x_step, end - x, block.x_step) : end - x;
    if (count > 0) count_pixel(row + x * samples_, count * times);
    return !counts_.is_refused();
  };
  for_each_run(reinterpret_cast<const uint8_t*>(row), taken, static_cast<uint32_t>(samples_ * sizeof(T)), count_run);
}

template <class T>
[[gnu::always_inline]] inline void ClassCounter::count_pixel(const T* pixel, uint64_t times) {
  if constexpr (std::is_same_v<T, uint8_t> || std::is_same_v<T, uint16_t>) {
    if (is_as_stored_) return add(colors_ == 1 ? pixel[0] : code_of_color(pixel[0], pixel[1], pixel[2]), times);
  }
  count_converted(pixel, times);
}

template <class T>
void ClassCounter::count_converted(const T* pixel, uint64_t times) {
  const auto sample = [&](size_t index) { return meaning_of(static_cast<double>(pixel[index])); };
  if (colors_ == 1) {
    if (const double value = sample(0); is_whole_between(value, -max_class_number, max_class_number))
      return add(static_cast<ClassCode>(value), times);
  } else {
    const std::array color{sample(0), sample(1), sample(2)};
    if (std::ranges::all_of(color, [](double value) { return is_whole_between(value, 0, UINT16_MAX); })) {
      return add(code_of_color(static_cast<uint16_t>(color[0]), static_cast<uint16_t>(color[1]),
                               static_cast<uint16_t>(color[2])),
                 times);
    }
  }
  // NaN, and a nodata value such as -3.4e38, are in no class.
  if (std::none_of(pixel, pixel + colors_, [&](T stored) { return is_nodata_(static_cast<double>(stored)); }))
    counts_.refuse(NoClasses::fractions);
}

double ClassCounter::meaning_of(double stored) const {
  if (levels_) return levels_->at(static_cast<size_t>(stored));
  return rescale_.is_identity() ? stored : rescaled_label(stored, rescale_, type_);
}

inline void ClassCounter::add(ClassCode code, uint64_t pixels) {
  uint16_t& place = places_[static_cast<uint64_t>(code) * 0x9E3779B97F4A7C15 >> 56];
  if (place < counts_.values.size() && counts_.values[place].code == code) {
    counts_.values[place].pixels += pixels;
    return;
  }
  place = static_cast<uint16_t>(counts_.add({code, pixels}));
  drop_if_picture();
}

void ClassCounter::drop_if_picture() {
  if (odds_ != LabelOdds::likely && counts_.values.size() > max_scattered_values && 2 * lone_pixels_ > runs_)
    counts_.refuse(NoClasses::picture);
}

ClassCounts ClassCounter::finish() {
  uint64_t pixels = 0;
  for (const ClassSums& sums : counts_.values) pixels += sums.pixels;
  for (ClassSums& sums : counts_.values) std::tie(sums.images, sums.pixels_of_images) = std::pair(1U, pixels);
  return std::move(counts_);
}

}  // namespace pixstat::inline accumulate
