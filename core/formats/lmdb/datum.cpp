// Datum {1: channels, 2: height, 3: width, 4: data, 5: label, 6: repeated float_data, 7: encoded}
#include "core/formats/lmdb/datum.hpp"

#include <fmt/core.h>
#include <protozero/pbf_reader.hpp>

#include <array>

#include "core/formats/arrays/array_unit.hpp"
#include "core/formats/image_file.hpp"

namespace pixstat {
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
  using enum protozero::pbf_wire_type;
  DatumFields fields;
  for (protozero::pbf_reader reader(as_text(message).data(), message.size()); reader.next();) {
    const uint32_t number = reader.tag();
    if (reader.wire_type() == length_delimited) {
      const auto view = reader.get_view();
      const Bytes bytes = as_bytes({view.data(), view.size()});
      if (number == 1) fields.inner = bytes;
      if (number == 4) fields.data = bytes;
      if (number == 6) fields.floats.append(bytes);
    } else if (reader.wire_type() == fixed32 && number == 6) {
      const uint32_t bits = reader.get_fixed32();
      fields.floats.append(std::bit_cast<std::array<uint8_t, sizeof bits>>(bits));
    } else if (reader.wire_type() == varint && number <= fields.shape.size()) {
      fields.shape.at(number - 1) = reader.get_uint64();
    } else if (reader.wire_type() == varint && number == 7) {
      fields.is_encoded = reader.get_uint64() != 0;
    } else {
      reader.skip();
    }
  }
  return fields;
} catch (const protozero::exception&) {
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

}  // namespace pixstat
