#include "core/formats/format.hpp"
#include "core/formats/images/decoders.hpp"

namespace pixstat {

using namespace std::string_view_literals;

extern const Format jpeg_format{.name = "JPEG", .extensions = ".jpg .jpeg .jpe .jfif .mpo",
         .matches = [](Bytes head, std::string_view) { return has_signature(head, {"\xFF\xD8\xFF"}); }, .decode = decode_jpeg,
         .orientation = jpeg_orientation};

extern const Format png_format{.name = "PNG", .extensions = ".png .apng",
         .matches = [](Bytes head, std::string_view) { return has_signature(head, {"\x89PNG"}); }, .decode = decode_png,
         .orientation = png_orientation};

extern const Format tiff_format{.name = "TIFF", .extensions = ".tif .tiff .btf .tf8",
         .matches = [](Bytes head, std::string_view) { return has_signature(head, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}); },
         .decode = decode_tiff, .orientation = tiff_orientation, .always_turns = true, .seeks = true};

extern const Format webp_format{.name = "WebP", .extensions = ".webp",
         .matches = [](Bytes head, std::string_view) { return has_signature(head, {"RIFF"}) && has_signature(head, {"WEBP"}, 8); }, .decode = decode_webp,
         .orientation = webp_orientation};

extern const Format gif_format{.name = "GIF", .extensions = ".gif",
         .matches = [](Bytes head, std::string_view) { return has_signature(head, {"GIF87a", "GIF89a"}); }, .decode = decode_gif};

extern const Format avif_format{.name = "AVIF", .extensions = ".avif .avifs",
         .matches = [](Bytes head, std::string_view) { return has_brand(head, {"avif", "avis"}); }, .decode = decode_avif,
         .orientation = avif_orientation};

extern const Format bmp_format{.name = "BMP", .extensions = ".bmp", .matches = [](Bytes head, std::string_view) { return is_bmp(head); }, .decode = decode_bmp};

extern const Format pnm_format{.name = "PNM", .extensions = ".pbm .pgm .ppm .pnm", .matches = [](Bytes head, std::string_view) { return is_pnm(head); }, .decode = decode_pnm};

extern const Format pfm_format{.name = "PFM", .extensions = ".pfm",
         .matches = [](Bytes head, std::string_view) { return has_signature(head, {"PF\n", "Pf\n"}); }, .decode = decode_pfm};

extern const Format jpeg2000_format{.name = "JPEG 2000", .extensions = ".jp2 .j2k .j2c .jpx .jpf",
         .matches = [](Bytes head, std::string_view) { return has_signature(head, {"\0\0\0\x0CjP  "sv, "\xFF\x4F\xFF\x51"}); },
         .decode = decode_jpeg2000};

extern const Format exr_format{.name = "OpenEXR", .extensions = ".exr",
         .matches = [](Bytes head, std::string_view) { return has_signature(head, {"v/1\x01"}); }, .decode = decode_exr};

extern const Format hdr_format{.name = "Radiance HDR", .extensions = ".hdr",
         .matches = [](Bytes head, std::string_view) { return has_signature(head, {"#?RADIANCE", "#?RGBE"}); }, .decode = decode_hdr};

}  // namespace pixstat
