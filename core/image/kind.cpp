#include "core/image/kind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline image {
namespace {

constexpr std::array<std::string_view, 9> sample_type_names{"uint8",  "int8",  "uint16",  "int16",  "float16",
                                                            "uint32", "int32", "float32", "float64"};
constexpr std::string_view band_suffix = "-band";

std::string_view suffix_of(Alpha alpha) {
  return alpha == Alpha::binary ? "+binary-alpha" : "+graded-alpha";
}

}  // namespace

std::string_view name_of(SampleType type) {
  return sample_type_names.at(static_cast<size_t>(type));
}

std::optional<SampleType> parse_sample_type(std::string_view name) {
  const auto* const found = std::find(sample_type_names.begin(), sample_type_names.end(), name);
  if (found == sample_type_names.end()) return std::nullopt;
  return static_cast<SampleType>(found - sample_type_names.begin());
}

size_t bytes_of(SampleType type) {
  return with_sample_type(type, [](auto sample) { return sizeof sample; });
}

Half::operator double() const {
  const uint64_t sign = bits >> 15;
  const uint64_t rest = bits & 0x7FFFU;
  if (rest >= 0x7C00) return std::numeric_limits<double>::quiet_NaN();  // Infinities too: neither is counted.
  // In a double's fields the bits are right but for the exponent's bias, 1023 against 15.
  return std::bit_cast<double>(sign << 63 | rest << 42) * 0x1p1008;
}

Half Half::of(double value) {
  const uint64_t rest = std::bit_cast<uint64_t>(std::abs(value) * 0x1p-1008) >> 42;
  return {static_cast<uint16_t>(value < 0 ? rest | 0x8000 : rest)};
}

std::optional<double> as_stored(double value, SampleType type) {
  if (!std::isfinite(value)) return std::nullopt;
  return with_sample_type(type, [value]<class T>(T) -> std::optional<double> {
    if constexpr (std::is_same_v<T, Half>) {
      const double step = std::ldexp(1.0, std::max(std::ilogb(value), -14) - 10);
      return std::nearbyint(value / step) * step;
    } else {
      using Range = std::numeric_limits<T>;
      const auto stored = static_cast<T>(std::clamp<double>(value, Range::lowest(), Range::max()));
      if (Range::is_integer && stored != value) return std::nullopt;
      return stored;
    }
  });
}

double nearest_sample(double value, SampleType type) {
  const double within = with_sample_type(type, [value]<class T>(T) {
    if constexpr (std::is_same_v<T, Half>) {
      return std::clamp(value, -65504.0, 65504.0);
    } else {
      using Range = std::numeric_limits<T>;
      return std::clamp<double>(Range::is_integer ? std::nearbyint(value) : value, Range::lowest(), Range::max());
    }
  });
  return as_stored(within, type).value_or(0);
}

bool is_clear_or_opaque(double alpha, Kind kind) {
  if (alpha == 0 || alpha == 255 || alpha == 65535 || alpha == kind.white) return true;
  return with_sample_type(kind.type, [alpha]<class T>(T) {
    if constexpr (std::is_integral_v<T>) return alpha == std::numeric_limits<T>::max();
    return alpha == 1;
  });
}

std::string Kind::text() const {
  if (alpha != Alpha::none) return without_alpha().text().append(suffix_of(alpha));
  const std::string color = family == Family::rgb ? "rgb" : "gray";
  return fmt::format("{}/{}{}", family == Family::bands ? fmt::format("{}{}", channels, band_suffix) : color,
                     name_of(type), physical || white == 0 ? "" : fmt::format("/{}", white)) +
         (physical ? "/physical" : "");
}

std::string Kind::channel_name(size_t index) const {
  if (family == Family::bands) return std::to_string(index + 1);
  return family == Family::rgb ? std::string(1, "RGB"[index]) : "gray";
}

std::optional<Kind> Kind::parse(std::string_view text) {
  for (const Alpha alpha : {Alpha::binary, Alpha::graded}) {
    if (!text.ends_with(suffix_of(alpha))) continue;
    text.remove_suffix(suffix_of(alpha).size());
    const auto kind = text.find('+') == std::string_view::npos ? parse(text) : std::nullopt;
    if (!kind || kind->family == Family::gray || kind->physical) return std::nullopt;
    return Kind{kind->family, kind->channels + 1, kind->type, kind->white, false, alpha};
  }
  const auto parts = split(text, '/');
  if (parts.size() < 2 || parts.size() > 3) return std::nullopt;
  const auto type = parse_sample_type(parts[1]);
  const bool physical = parts.back() == "physical";
  const auto white = parse_number<uint16_t>(parts.size() == 3 && !physical ? parts[2] : "0");
  if (!type || !white) return std::nullopt;
  if (parts[0] == "gray") return Kind{Family::gray, 1, *type, *white, physical};
  if (parts[0] == "rgb") return Kind{Family::rgb, 3, *type, *white, physical};
  if (!parts[0].ends_with(band_suffix)) return std::nullopt;
  const auto bands = parse_number<uint32_t>(parts[0].substr(0, parts[0].size() - band_suffix.size()));
  if (!bands || *bands == 0 || *bands > limits::bands) return std::nullopt;
  return Kind{Family::bands, *bands, *type, 0, physical};
}

}  // namespace pixstat::inline image
