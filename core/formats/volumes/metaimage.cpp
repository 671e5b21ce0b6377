#include <array>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/volumes/detached.hpp"
#include "core/formats/volumes/raw_volume.hpp"
#include "core/formats/volumes/text_header.hpp"

namespace pixstat::inline formats {
namespace {

// MetaIO's "long" has 32 bits on every machine.
constexpr std::array metaimage_types{
    NamedType{"met_char,met_char_array", {SampleType::int8}},
    NamedType{"met_uchar,met_uchar_array", {SampleType::uint8}},
    NamedType{"met_short,met_short_array", {SampleType::int16}},
    NamedType{"met_ushort,met_ushort_array", {SampleType::uint16}},
    NamedType{"met_int,met_int_array,met_long,met_long_array", {SampleType::int32}},
    NamedType{"met_uint,met_uint_array,met_ulong,met_ulong_array", {SampleType::uint32}},
    NamedType{"met_long_long,met_long_long_array", {.type = SampleType::int32, .is_wide = true}},
    NamedType{"met_ulong_long,met_ulong_long_array", {.type = SampleType::uint32, .is_wide = true}},
    NamedType{"met_float,met_float_array", {SampleType::float32}},
    NamedType{"met_double,met_double_array", {SampleType::float64}}};

struct MetaImageHeader {
  explicit MetaImageHeader(const ByteSource& file) {
    HeaderLines lines(file);
    while (!fields.has("ElementDataFile")) {  // It is the last field.
      const std::optional<std::string> line = lines.next();
      if (!line) throw BadImage(ProblemKind::truncated, "its header ends before ElementDataFile");
      fields.add(*line, '=');
    }
    end = lines.position();
  }

  std::vector<std::string> data_names() const {
    const std::string_view name = fields.text("ElementDataFile");
    if (is_one_of(name, "local")) return {};
    const auto words = header_words(name);
    if ((!words.empty() && words[0] == "LIST") || (words.size() > 1 && name.find('%') != std::string_view::npos))
      throw BadImage(ProblemKind::unsupported, "its samples are in several data files; save it as one .mha");
    return {checked_data_name(name)};
  }

  bool is_set(std::string_view name, bool fallback = false) const {
    return fields.has(name) ? fields.text(name).find_first_of("Tt1") == 0 : fallback;
  }

  HeaderFields fields;
  uint64_t end;
};

RawVolume metaimage_volume(const MetaImageHeader& header, const ReadOptions& options) {
  const HeaderFields& fields = header.fields;
  RawVolume volume{.sizes = fields.counts("DimSize", fields.count("NDims"))};
  volume.letters = spatial_letters(volume.sizes.size());
  const uint64_t channels = fields.count("ElementNumberOfChannels", 1);
  if (channels != 1) volume.interleave(channels);
  volume.name_axes({options.axes.rbegin(), options.axes.rend()});  // SimpleITK's arrays have the fastest axis last.

  SampleStorage& storage = volume.storage;
  storage.type = named_type(fields, "ElementType", metaimage_types);
  storage.type.big_endian = header.is_set("BinaryDataByteOrderMSB", header.is_set("ElementByteOrderMSB"));
  volume.is_color = channels == 3 && storage.type.type == SampleType::uint8;
  if (header.is_set("CompressedData")) storage.encoding = SampleEncoding::zlib;
  if (!header.is_set("BinaryData", true)) storage.encoding = SampleEncoding::text;
  if (fields.text("HeaderSize") == "-1") {
    storage.is_at_end = storage.encoding == SampleEncoding::raw;
  } else {
    storage.start = fields.count("HeaderSize", 0);
  }
  return volume;
}

void decode_metaimage(const ImageFile& file, PixelSink& sink) {
  const MetaImageHeader header(file);
  RawVolume volume = metaimage_volume(header, file.options());
  if (const std::vector<std::string> names = header.data_names(); !names.empty()) {
    return with_data_file(file, names, sink, [&](const ByteSource& data, std::string_view /*name*/) {
      decode_raw_volume(volume, data, sink);
    });
  }
  volume.storage.start = std::max(volume.storage.start, header.end);
  decode_raw_volume(volume, file, sink);
}

/// MetaImage has no signature, but begins with lines of "name = value". MetaIO writes meshes and scenes in the same
/// way.
bool is_metaimage(Bytes head) {
  if (as_text(head).find("NDims") == std::string_view::npos) return false;
  HeaderFields fields;
  for (const std::string_view line : header_words(as_text(head), "\n")) {
    if (line.find('=') == std::string_view::npos) break;
    fields.add(line, '=');
    if (fields.has("ElementDataFile")) break;
  }
  return fields.has("NDims") &&
         (fields.has("ObjectType") ? fields.text("ObjectType") == "Image" : fields.has("DimSize"));
}

}  // namespace

extern const Format metaimage_format{
    .name = "MetaImage",
    .extensions = ".mha .mhd",
    .matches = [](Bytes head, std::string_view) { return is_metaimage(head); },
    .decode = decode_metaimage,
    .data_names = [](const ByteSource& header, std::string_view) { return MetaImageHeader(header).data_names(); },
    .seeks = true};

}  // namespace pixstat::inline formats
