#pragma once

#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pixstat {

enum class SampleType : uint8_t { uint8, int8, uint16, int16, float16, uint32, int32, float32, float64 };

/// NumPy's name for it.
std::string_view name_of(SampleType type);
std::optional<SampleType> parse_sample_type(std::string_view name);
size_t bytes_of(SampleType type);

/// An IEEE half, as stored.
struct Half {
  uint16_t bits;
  explicit operator double() const;
};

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

/// The sample that `value` stands for: rounded for a float type, and none if no integer of the type equals it.
std::optional<double> as_stored(double value, SampleType type);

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

enum class Family : uint8_t { gray, rgb, bands };

/// The channels and sample type with which an image is counted. Only images of the same kind can be summed directly.
struct Kind {
  Family family = Family::gray;
  uint32_t channels = 1;
  SampleType type = SampleType::uint8;

  /// "gray/uint8", "rgb/uint16" or "13-band/float32".
  std::string text() const;
  static std::optional<Kind> parse(std::string_view text);
  /// "R", "gray" or "12".
  std::string channel_name(size_t index) const;

  auto operator<=>(const Kind&) const = default;  // NOLINT(modernize-use-nullptr): a slip of clang-tidy 14
};

}  // namespace pixstat
