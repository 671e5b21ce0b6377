#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/base/text.hpp"
#include "core/formats/volumes/detached.hpp"
#include "core/formats/volumes/raw_volume.hpp"
#include "core/formats/volumes/text_header.hpp"

namespace pixstat::inline formats {
namespace {

constexpr std::array envi_types{NamedType{"1", {SampleType::uint8}},
                                NamedType{"2", {SampleType::int16}},
                                NamedType{"3", {SampleType::int32}},
                                NamedType{"4", {SampleType::float32}},
                                NamedType{"5", {SampleType::float64}},
                                NamedType{"12", {SampleType::uint16}},
                                NamedType{"13", {SampleType::uint32}},
                                NamedType{"14", {.type = SampleType::int32, .is_wide = true}},
                                NamedType{"15", {.type = SampleType::uint32, .is_wide = true}}};

HeaderFields read_envi_fields(const ByteSource& file) {
  HeaderFields fields;
  HeaderLines lines(file);
  while (std::optional<std::string> field = lines.next()) {
    if (trimmed(*field).starts_with(';')) continue;
    // A value in braces may take many lines.
    for (bool is_open = field->find('{') != std::string::npos && field->find('}') == std::string::npos; is_open;) {
      const std::optional<std::string> line = lines.next();
      if (!line) throw BadImage(ProblemKind::truncated, "its header ends inside a list");
      *field += ' ' + *line;
      is_open = line->find('}') == std::string::npos;
    }
    fields.add(*field, '=');
  }
  return fields;
}

/// The value that all bands have in this list.
double same_for_all_bands(const HeaderFields& fields, std::string_view name, double fallback) {
  const std::vector<double> values = fields.numbers(name);
  if (values.empty()) return fallback;
  if (!std::isfinite(values[0])) throw fields.invalid(name);
  if (std::ranges::any_of(values, [&](double value) { return value != values[0]; })) {
    throw BadImage(
        ProblemKind::unsupported,
        fmt::format("its {} differ between bands; set the option stored to count the values as stored", name));
  }
  return values[0];
}

RawVolume envi_volume(const HeaderFields& fields, const ReadOptions& options) {
  const std::string file_type = lower_case(fields.text("file type"));
  for (const std::string_view other : {"tiff", "library", "meta", "hdf", "jpeg"}) {
    if (file_type.find(other) != std::string::npos) throw fields.unsupported("file type");
  }
  for (const std::string_view padding : {"major frame offsets", "minor frame offsets"}) {
    if (std::ranges::any_of(fields.numbers(padding), [](double bytes) { return bytes != 0; }))
      throw fields.unsupported(padding);
  }

  RawVolume volume;
  const std::string interleave = fields.has("interleave") ? lower_case(fields.text("interleave")) : "bsq";
  if (interleave == "bsq") volume.letters = "WHC";
  if (interleave == "bil") volume.letters = "WCH";
  if (interleave == "bip") volume.letters = "CWH";
  if (volume.letters.empty()) throw fields.unsupported("interleave");
  for (const char letter : volume.letters)
    volume.sizes.push_back(letter == 'C' ? fields.count("bands") : fields.count(letter == 'W' ? "samples" : "lines"));

  volume.storage = {.type = named_type(fields, "data type", envi_types), .skip = fields.count("header offset", 0)};
  if (fields.count("byte order", 0) > 1) throw fields.invalid("byte order");
  volume.storage.type.big_endian = fields.count("byte order", 0) == 1;
  if (fields.count("file compression", 0) != 0) volume.storage.encoding = SampleEncoding::gzip;

  if (const auto ignored = fields.numbers("data ignore value"); !ignored.empty()) volume.nodata = ignored[0];
  for (const std::string_view name : header_words(fields.text("band names"), "{},"))
    volume.channel_names.emplace_back(name);
  if (!options.stored) {
    volume.rescale = {same_for_all_bands(fields, "data gain values", 1),
                      same_for_all_bands(fields, "data offset values", 0)};
  }
  return volume;
}

std::vector<std::string> envi_data_names(const ByteSource& /*header*/, std::string_view name) {
  return usual_data_names(name, ".img .dat .raw .bsq .bil .bip .bin");
}

std::optional<uint64_t> envi_data_bytes(const ByteSource& header) {
  const RawVolume volume = envi_volume(read_envi_fields(header), {.stored = true});
  if (volume.storage.encoding != SampleEncoding::raw) return std::nullopt;
  uint64_t bytes = volume.storage.type.bytes();
  for (const uint64_t size : volume.sizes) {
    if (__builtin_mul_overflow(bytes, size, &bytes)) return std::nullopt;
  }
  return bytes + volume.storage.skip;
}

void decode_envi(const ImageFile& file, PixelSink& sink) {
  const RawVolume volume = envi_volume(read_envi_fields(file), file.options());
  with_data_file(file, envi_data_names(file, file.name()), sink,
                 [&](const ByteSource& data, std::string_view /*name*/) { decode_raw_volume(volume, data, sink); });
}

bool is_envi(Bytes head) {
  return has_at(head, 0, "ENVI") && trimmed(as_text(head).substr(0, as_text(head).find('\n'))) == "ENVI";
}

}  // namespace

// ENVI's ending, .hdr, is Radiance's too.
extern const Format envi_format{.name = "ENVI",
                                .matches = [](Bytes head, std::string_view) { return is_envi(head); },
                                .decode = decode_envi,
                                .data_names = envi_data_names,
                                .data_bytes = envi_data_bytes};

}  // namespace pixstat::inline formats
