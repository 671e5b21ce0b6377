#pragma once

#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pixstat/kind.hpp"

namespace pixstat::inline image {

size_t bytes_of(SampleType type);

/// An IEEE half, as stored.
struct Half {
  uint16_t bits;
  explicit operator double() const;
  /// Of a value that a half can hold.
  static Half of(double value);
};

/// Of a value that the type can hold.
template <class T>
T sample_of(double value) {
  if constexpr (std::is_same_v<T, Half>) {
    return Half::of(value);
  } else {
    return static_cast<T>(value);
  }
}

/// Calls `use` with a zero of the C++ type that holds such a sample.
template <class Use>
decltype(auto) with_sample_type(SampleType type, Use use) {
  // clang-format off
  switch (type) {
    case SampleType::uint8: return use(uint8_t{});
    case SampleType::int8: return use(int8_t{});
    case SampleType::uint16: return use(uint16_t{});
    case SampleType::int16: return use(int16_t{});
    case SampleType::float16: return use(Half{});
    case SampleType::uint32: return use(uint32_t{});
    case SampleType::int32: return use(int32_t{});
    case SampleType::float32: return use(float{});
    case SampleType::float64: break;
  }
  // clang-format on
  return use(double{});
}

/// The nearest value that a sample of the type can hold, to a finite one.
double nearest_sample(double value, SampleType type);
/// The sample that `value` stands for: rounded for a float type, and none if no integer of the type equals it.
std::optional<double> as_stored(double value, SampleType type);

/// Opaque is the end of the type's range or, for floats, 1. GDAL also writes 255 and 65,535 into wider types.
bool is_clear_or_opaque(double alpha, Kind kind);

/// Detects the samples that are not counted: NaN, the infinities, and a nodata value.
class NodataTest {
 public:
  explicit NodataTest(std::optional<double> nodata)
      : nodata_(nodata.value_or(NAN)), slack_(std::abs(nodata_) > 3.4e38 ? std::abs(nodata_) * 1e-5 : 0) {}

  bool operator()(double sample) const { return !std::isfinite(sample) || std::abs(sample - nodata_) <= slack_; }

 private:
  double nodata_;
  /// The end of a type's range is a usual nodata value, and is often written with six digits: -3.40282e+38.
  double slack_;
};

}  // namespace pixstat::inline image
