// helpers/heic decodes.
#include "core/formats/format.hpp"
#include "core/formats/helper/helper.hpp"

namespace pixstat::inline formats {
namespace {

constexpr HelperProgram heic_helper{"pixstat-heic", "libheif"};

bool is_heic(Bytes head, std::string_view /*name*/) {
  // An AVIF has the general brands mif1 and msf1 too, so its row in the registry comes first.
  return has_brand(head, {"heic", "heix", "heim", "heis", "hevc", "hevx", "mif1", "msf1"});
}

void decode_heic(const ImageFile& file, PixelSink& sink) {
  decode_in_helper(heic_helper, "", file, sink);
}

}  // namespace

extern const Format heic_format{
    .name = "HEIC",
    .extensions = ".heic .heif .hif",
    .matches = is_heic,
    .decode = decode_heic,
    .reader_id = [] { return helper_id(heic_helper, {PIXSTAT_HEIC_LIBRARIES}); },
};

}  // namespace pixstat::inline formats
