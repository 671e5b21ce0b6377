#include "core/formats/arrays/strided_array.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "core/image/interleave.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

struct Step {
  uint64_t count = 1;
  uint64_t bytes = 0;
};

/// Along H, W and C.
using SliceSteps = std::array<Step, 3>;

SliceSteps slice_steps(const StridedArray& array) {
  const auto along = [&](char letter) {
    const size_t axis = array.axes.letters.find(letter);
    return axis == std::string::npos ? Step() : Step{array.axes.shape[axis], array.strides[axis]};
  };
  return {along('H'), along('W'), along('C')};
}

bool is_packed(const SliceSteps& steps, uint64_t bytes) {
  for (auto step = steps.rbegin(); step != steps.rend(); bytes *= step++->count) {
    if (step->count > 1 && step->bytes != bytes) return false;
  }
  return true;
}

template <size_t SampleBytes>
void gather_slice(const uint8_t* first, SliceSteps steps, uint8_t* packed) {
  const auto [rows, columns, channels] = steps;
  const size_t pixel_bytes = channels.count * SampleBytes;
  for (size_t y = 0; y < rows.count; ++y, packed += columns.count * pixel_bytes) {
    for (size_t c = 0; c < channels.count; ++c) {
      const uint8_t* const row = first + y * rows.bytes + c * channels.bytes;
      for (size_t x = 0; x < columns.count; ++x)
        std::memcpy(packed + x * pixel_bytes + c * SampleBytes, row + x * columns.bytes, SampleBytes);
    }
  }
}

/// The same for the commonest case: three planes, as PyTorch has them.
void gather_planes(const uint8_t* first, SliceSteps steps, uint8_t* packed) {
  auto [rows, columns, channels] = steps;
  if (rows.bytes == columns.count * columns.bytes) columns.count *= std::exchange(rows.count, 1);
  for (size_t y = 0; y < rows.count; ++y, packed += 3 * columns.count * columns.bytes)
    interleave_three(first + y * rows.bytes, channels.bytes, columns.count, columns.bytes, packed);
}

template <class Wide, class Narrow>
void narrow_samples(Buffer& samples) {
  const size_t count = samples.size() / sizeof(Wide);
  for (size_t i = 0; i < count; ++i) {
    Wide value = 0;
    std::memcpy(&value, samples.data() + i * sizeof(Wide), sizeof(Wide));
    if (!std::in_range<Narrow>(value)) {
      throw BadImage(ProblemKind::unsupported,
                     fmt::format("its value {} does not fit 32 bits; save the array with astype('float64')", value));
    }
    std::memcpy(samples.data() + i * sizeof(Narrow), &value, sizeof(Narrow));
  }
  samples.resize(count * sizeof(Narrow));
}

class StridedUnit final : public Unit {
 public:
  StridedUnit(std::shared_ptr<const StridedArray> array, SharedBytes samples, uint64_t offset)
      : array_(std::move(array)), samples_(std::move(samples)), offset_(offset) {}

  /// The unit's share of the memory.
  size_t held_bytes() const override { return array_->axes.size("TZCHW") * array_->stored.bytes(); }

  Fingerprint decode(UnitSink& sink) override {
    const ImageInfo info = array_->info();
    sink.begin(info);
    if (info.depth == 1) return Fingerprint::of(consume_slice(info, 0, sink));
    Hasher hasher;
    for (size_t z = 0; z < info.depth; ++z) hasher.add(consume_slice(info, z, sink));
    return hasher.finish();
  }

 private:
  Bytes consume_slice(const ImageInfo& info, size_t z, PixelSink& sink) {
    const Bytes slice = array_->slice_at(fetch(offset_ + array_->offset_of("TZ", z)), scratch_);
    sink.consume({.data = slice.data(),
                  .stride_bytes = info.width * info.pixel_bytes(),
                  .width = info.width,
                  .height = info.height,
                  .z = z});
    return slice;
  }

  const uint8_t* fetch(uint64_t offset) {
    if (!samples_->bytes().empty()) return &samples_->bytes()[offset];
    fetched_.resize(array_->slice_span());
    if (samples_->read_at(offset, fetched_.writable()) < fetched_.size())
      throw BadImage(ProblemKind::truncated, "the file ends inside its pixel data");
    return fetched_.data();
  }

  std::shared_ptr<const StridedArray> array_;
  SharedBytes samples_;
  uint64_t offset_;
  Buffer fetched_;
  Buffer scratch_;
};

}  // namespace

void StoredType::convert(Buffer& samples) const {
  if (big_endian && bytes() > 1) swap_byte_order(samples.writable(), bytes());
  if (is_wide && type == SampleType::int32) narrow_samples<int64_t, int32_t>(samples);
  if (is_wide && type == SampleType::uint32) narrow_samples<uint64_t, uint32_t>(samples);
}

ColorModel array_color_model(uint64_t samples) {
  if (samples == 1) return ColorModel::gray;
  return samples == 3 ? ColorModel::rgb : ColorModel::bands;
}

StridedArray StridedArray::dense(ArrayAxes axes, StoredType stored, bool fortran_order) {
  const size_t rank = axes.shape.size();
  Shape strides(rank);
  uint64_t bytes = stored.bytes();
  const auto place = [&](size_t axis) {
    strides[axis] = std::exchange(bytes, product_of(std::array{bytes, axes.shape[axis]}));
  };
  // A flat row unfolds in C order, also where the array is in Fortran order.
  const size_t reversed = fortran_order ? rank - axes.row_rank : 0;
  for (size_t axis = 0; axis < reversed; ++axis) place(axis);
  for (size_t axis = rank; axis-- > reversed;) place(axis);
  return {std::move(axes), stored, std::move(strides)};
}

ImageInfo StridedArray::info() const {
  static const Levels black_and_white = stretched_levels(1);
  const uint64_t samples = axes.size("C");
  return {.width = axes.size("W"),
          .height = axes.size("H"),
          .model = array_color_model(samples),
          .type = stored.type,
          .samples = samples,
          .levels = stored.is_boolean ? &black_and_white : nullptr,
          .depth = axes.size("TZ")};
}

uint64_t StridedArray::offset_of(std::string_view letters, uint64_t index) const {
  uint64_t offset = 0;
  for (; !letters.empty(); letters.remove_suffix(1)) {
    for (size_t axis = strides.size(); axis-- > 0;) {
      if (axes.letters[axis] != letters.back()) continue;
      offset += index % axes.shape[axis] * strides[axis];
      index /= axes.shape[axis];
    }
  }
  return offset;
}

uint64_t StridedArray::slice_span() const {
  uint64_t span = stored.bytes();
  for (const Step& step : slice_steps(*this)) span += (step.count - 1) * step.bytes;
  return span;
}

Bytes StridedArray::slice_at(const uint8_t* first, Buffer& scratch) const {
  const SliceSteps steps = slice_steps(*this);
  const size_t bytes = stored.bytes();
  const size_t size = steps[0].count * steps[1].count * steps[2].count * bytes;
  const bool swaps = stored.big_endian && bytes > 1;
  if (is_packed(steps, bytes) && !swaps && !stored.is_wide) return {first, size};

  scratch.resize(size);
  constexpr std::array gatherers{gather_slice<1>, gather_slice<2>, gather_slice<4>, gather_slice<8>};
  const bool has_three_planes = steps[2].count == 3 && steps[1].bytes == bytes;
  const auto gather = has_three_planes ? gather_planes : gatherers.at(static_cast<size_t>(std::countr_zero(bytes)));
  gather(first, steps, scratch.data());
  stored.convert(scratch);
  return scratch.bytes();
}

std::unique_ptr<Unit> strided_unit(std::shared_ptr<const StridedArray> array, SharedBytes samples, uint64_t offset) {
  return std::make_unique<StridedUnit>(std::move(array), std::move(samples), offset);
}

}  // namespace pixstat::inline formats
