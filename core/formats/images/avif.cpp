// helpers/avif decodes.
#include "core/base/text.hpp"
#include "core/formats/format.hpp"
#include "core/formats/helper/helper.hpp"

namespace pixstat::inline formats {
namespace {

constexpr HelperProgram avif_helper{"pixstat-avif", "libavif"};

bool is_avif(Bytes head, std::string_view /*name*/) {
  return has_brand(head, {"avif", "avis"});
}

Orientation avif_orientation(const ByteSource& file) try {
  return {std::clamp(parse_number<unsigned>(ask_helper(avif_helper, "", file)).value_or(1), 1U, 8U)};
} catch (const BadImage&) {
  return {};
}

void decode_avif(const ImageFile& file, PixelSink& sink) {
  decode_in_helper(avif_helper, "", file, sink);
}

}  // namespace

extern const Format avif_format{.name = "AVIF",
                                .extensions = ".avif .avifs",
                                .matches = is_avif,
                                .decode = decode_avif,
                                .orientation = avif_orientation,
                                .reader_id = [] { return helper_id(avif_helper, {PIXSTAT_AVIF_LIBRARY}); }};

}  // namespace pixstat::inline formats
