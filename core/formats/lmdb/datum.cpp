// Datum {1: channels, 2: height, 3: width, 4: data, 5: label, 6: repeated float_data, 7: encoded}
#include "core/formats/lmdb/datum.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/wire.hpp"
#include "core/formats/arrays/array_unit.hpp"
#include "core/formats/image_file.hpp"

namespace pixstat::inline formats {
namespace {

struct DatumFields {
  /// Channels, height and width.
  std::array<uint64_t, 3> shape{};
  Bytes data;
  Buffer floats;
  bool is_encoded = false;
  /// The Datum of an AnnotatedDatum.
  Bytes inner;
};

std::optional<DatumFields> parse_datum(Bytes message) try {
  DatumFields fields;
  for (std::string_view rest = as_text(message); !rest.empty();) {
    const auto [number, whole, contents, integer, fixed] = take_field(rest);
    if (contents && number == 1) fields.inner = as_bytes(*contents);
    if (contents && number == 4) fields.data = as_bytes(*contents);
    if (number == 6 && (contents || fixed.size() == sizeof(float)))
      fields.floats.append(as_bytes(contents.value_or(fixed)));
    if (integer && number <= fields.shape.size()) fields.shape.at(number - 1) = *integer;
    if (integer && number == 7) fields.is_encoded = *integer != 0;
  }
  return fields;
} catch (const BadWire&) {
  return std::nullopt;
}

}  // namespace

std::optional<Datum> read_datum(Bytes message) {
  // Fields are written in order, so the first is a size or the data. That spares image files an exception each.
  if (message.empty() || message[0] >> 3 > 4) return std::nullopt;
  std::optional<DatumFields> fields = parse_datum(message);
  if (fields && !fields->inner.empty()) fields = parse_datum(fields->inner);
  if (!fields || (fields->data.empty() && fields->floats.size() == 0)) return std::nullopt;
  if (fields->is_encoded) return Datum(image_unit(std::make_shared<MemorySource>(Buffer(fields->data)), ""));

  const auto [channels, height, width] = fields->shape;
  const uint64_t count = product_of(fields->shape);
  if (count == 0) return std::nullopt;
  const SampleType type = fields->data.empty() ? SampleType::float32 : SampleType::uint8;
  Buffer samples = fields->data.empty() ? std::move(fields->floats) : Buffer(fields->data);
  if (product_of(std::array<uint64_t, 2>{count, bytes_of(type)}) != samples.size()) {
    throw BadImage(ProblemKind::corrupt, fmt::format("the Datum is {} x {} x {}, but has {} bytes of samples", channels,
                                                     height, width, samples.size()));
  }
  const ImageInfo info{.width = width, .height = height, .type = type, .samples = channels};
  return Datum(array_unit(info, std::move(samples), /*channels_first=*/true), channels == 3);
}

}  // namespace pixstat::inline formats
