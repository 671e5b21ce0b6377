#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pixstat::inline image {

enum class SampleType : uint8_t { uint8, int8, uint16, int16, float16, uint32, int32, float32, float64 };

/// NumPy's name for it.
std::string_view name_of(SampleType type);
std::optional<SampleType> parse_sample_type(std::string_view name);

enum class Family : uint8_t { gray, rgb, bands };

/// What is in a last channel that the file calls alpha, where that may be wrong: nothing but clear and opaque, or more.
enum class Alpha : uint8_t { none, binary, graded };

/// What an image is counted as. Only images of one kind can be summed without a decision.
struct Kind {
  Family family = Family::gray;
  uint32_t channels = 1;
  SampleType type = SampleType::uint8;
  /// The stored value of white, where `uint16` samples have fewer than 16 bits: 1023 for a 10-bit image. Otherwise 0.
  uint16_t white = 0;
  /// The image's values are measurements, which mean the same in any sample type.
  bool physical = false;
  /// Such a channel is among `channels`, since only the whole dataset shows whether it is a band.
  Alpha alpha = Alpha::none;

  Kind without_alpha() const { return {family, channels - (alpha != Alpha::none ? 1 : 0), type, white, physical}; }
  Kind with_alpha_as_band() const { return alpha != Alpha::none ? Kind{Family::bands, channels, type} : *this; }
  /// Only the first three members, as they are for an image by itself.
  Kind plain() const {
    const Kind alone = alpha == Alpha::graded ? with_alpha_as_band() : without_alpha();
    return {alone.family, alone.channels, type};
  }

  /// "gray/uint8", "rgb/uint16", "13-band/float32", "gray/uint16/1023", "gray/int16/physical" or
  /// "rgb/uint8+binary-alpha".
  std::string text() const;
  static std::optional<Kind> parse(std::string_view text);
  /// "R", "gray" or "12".
  std::string channel_name(size_t index) const;

  // NOLINTNEXTLINE(modernize-use-nullptr,readability-implicit-bool-conversion): mistakes of clang-tidy 14
  auto operator<=>(const Kind&) const = default;
};

}  // namespace pixstat::inline image
