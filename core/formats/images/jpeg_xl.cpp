// helpers/jpeg_xl decodes.
#include <array>
#include <cstring>

#include "core/formats/format.hpp"
#include "core/formats/helper/helper.hpp"
#include "core/formats/images/iso_boxes.hpp"

namespace pixstat::inline formats {
namespace {

constexpr HelperProgram jpeg_xl_helper{"pixstat-jxl", "libjxl"};
constexpr std::string_view jxl_codestream_mark = "\xFF\x0A";
constexpr std::string_view jxl_container_mark{"\0\0\0\x0CJXL ", 8};

/// The first bits of the codestream, which a container may split over several boxes.
Uint128 jxl_first_bits(Bytes file) {
  Uint128 bits = 0;
  std::string start;
  const auto add = [&](Bytes part) { start += as_text(part).substr(0, sizeof bits - start.size()); };
  if (has_at(file, 0, jxl_codestream_mark)) add(std::exchange(file, {}));
  while (const auto box = next_iso_box(file)) {
    if (box->type == "jxlc") add(box->content);
    if (box->type == "jxlp" && box->content.size() > 4) add(box->content.subspan(4));
  }
  std::memcpy(&bits, start.data(), start.size());
  return bits;
}

/// The orientation is read here, since a recompressed JPEG comes from the helper as a stream of rows, which cannot be
/// turned.
Orientation jpeg_xl_orientation(const ByteSource& file) {
  Uint128 bits = jxl_first_bits(file.bytes()) >> 8 * jxl_codestream_mark.size();
  const auto take = [&](unsigned count) {
    return static_cast<unsigned>(std::exchange(bits, bits >> count)) & ((1U << count) - 1);
  };
  const bool is_small = take(1) == 1;
  const auto skip_side = [&] { take(is_small ? 5 : std::array{9U, 13U, 18U, 30U}.at(take(2))); };
  skip_side();
  if (const unsigned aspect_ratio = take(3); aspect_ratio == 0) skip_side();
  const bool is_all_default = take(1) == 1;
  const bool has_extra_fields = !is_all_default && take(1) == 1;
  return {has_extra_fields ? 1 + take(3) : 1};
}

bool is_jpeg_xl(Bytes head, std::string_view /*name*/) {
  return has_signature(head, {jxl_codestream_mark, jxl_container_mark});
}

void decode_jpeg_xl(const ImageFile& file, PixelSink& sink) {
  decode_in_helper(jpeg_xl_helper, "", file, sink);
}

}  // namespace

extern const Format jpeg_xl_format{.name = "JPEG XL",
                                   .extensions = ".jxl",
                                   .matches = is_jpeg_xl,
                                   .decode = decode_jpeg_xl,
                                   .orientation = jpeg_xl_orientation,
                                   .always_turns = true,
                                   .reader_id = [] { return helper_id(jpeg_xl_helper, {PIXSTAT_JXL_LIBRARY}); }};

}  // namespace pixstat::inline formats
