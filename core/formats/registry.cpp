#include "core/formats/registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/path.hpp"
#include "core/formats/failed_download.hpp"
#include "core/formats/images/decoders.hpp"

namespace pixstat {
namespace {

using namespace std::string_view_literals;

bool starts(Bytes head, std::initializer_list<std::string_view> signatures, size_t offset = 0) {
  return std::any_of(signatures.begin(), signatures.end(), [&](auto text) { return has_at(head, offset, text); });
}

/// Whether an ISO media file lists one of these among its brands.
bool has_brand(Bytes head, std::initializer_list<std::string_view> brands) {
  if (!has_at(head, 4, "ftyp")) return false;
  const size_t end = std::min<size_t>(load_big_endian<uint32_t>(head.data()), head.size());
  for (size_t at = 8; at < end; at += 4) {
    if (starts(head, brands, at)) return true;
  }
  return false;
}

constexpr std::string_view convert = "convert it to PNG, for example with ImageMagick's mogrify -format png";
constexpr std::string_view save_arrays = "save its pixels as .npy, .npz or TIFF";
constexpr std::string_view write_out = "write its images into a folder or a tar, or pipe such a tar to pixstat -";

// clang-format off
constexpr std::array formats{
  Format{.name = "JPEG", .extensions = ".jpg .jpeg .jpe .jfif .mpo",
         .matches = [](Bytes h) { return starts(h, {"\xFF\xD8\xFF"}); }, .decode = decode_jpeg,
         .orientation = jpeg_orientation},
  Format{.name = "PNG", .extensions = ".png .apng",
         .matches = [](Bytes h) { return starts(h, {"\x89PNG"}); }, .decode = decode_png,
         .orientation = png_orientation},
  // Before TIFF, as which a CR2 would give its preview.
  Format{.name = "camera raw", .extensions = ".cr2 .cr3 .nef .arw .dng .raf .orf .rw2",
         .matches = [](Bytes h) { return starts(h, {"II*\0\x10\0\0\0CR"sv, "FUJIFILMCCD"}) || has_brand(h, {"crx "}); },
         .hint = "develop it to TIFF or PNG first"},
  Format{.name = "TIFF", .extensions = ".tif .tiff .btf .tf8",
         .matches = [](Bytes h) { return starts(h, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}); },
         .decode = decode_tiff, .orientation = tiff_orientation, .always_turns = true, .seeks = true},
  Format{.name = "WebP", .extensions = ".webp",
         .matches = [](Bytes h) { return starts(h, {"RIFF"}) && starts(h, {"WEBP"}, 8); }, .decode = decode_webp,
         .orientation = webp_orientation},
  Format{.name = "GIF", .extensions = ".gif",
         .matches = [](Bytes h) { return starts(h, {"GIF87a", "GIF89a"}); }, .decode = decode_gif},
  Format{.name = "AVIF", .extensions = ".avif .avifs",
         .matches = [](Bytes h) { return has_brand(h, {"avif", "avis"}); }, .decode = decode_avif,
         .orientation = avif_orientation},
  Format{.name = "BMP", .extensions = ".bmp", .matches = is_bmp, .decode = decode_bmp},
  Format{.name = "PNM", .extensions = ".pbm .pgm .ppm .pnm", .matches = is_pnm, .decode = decode_pnm},
  Format{.name = "PFM", .extensions = ".pfm",
         .matches = [](Bytes h) { return starts(h, {"PF\n", "Pf\n"}); }, .decode = decode_pfm},
  Format{.name = "JPEG 2000", .extensions = ".jp2 .j2k .j2c .jpx .jpf",
         .matches = [](Bytes h) { return starts(h, {"\0\0\0\x0CjP  "sv, "\xFF\x4F\xFF\x51"}); },
         .decode = decode_jpeg2000},
  Format{.name = "OpenEXR", .extensions = ".exr",
         .matches = [](Bytes h) { return starts(h, {"v/1\x01"}); }, .decode = decode_exr},
  Format{.name = "Radiance HDR", .extensions = ".hdr",
         .matches = [](Bytes h) { return starts(h, {"#?RADIANCE", "#?RGBE"}); }, .decode = decode_hdr},

  Format{.name = "HEIC", .extensions = ".heic .heif",
         .matches = [](Bytes h) { return has_brand(h, {"heic", "heix", "hevc", "mif1", "msf1"}); },
         .hint = "convert it to PNG with heif-convert"},
  Format{.name = "JPEG XL", .extensions = ".jxl",
         .matches = [](Bytes h) { return starts(h, {"\xFF\x0A", "\0\0\0\x0CJXL "sv}); },
         .hint = "convert it to PNG with djxl"},
  Format{.name = "DICOM", .extensions = ".dcm .dicom",
         .matches = [](Bytes h) { return starts(h, {"DICM"}, 128); }, .hint = save_arrays},
  Format{.name = "NIfTI", .extensions = ".nii",
         .matches = [](Bytes h) { return starts(h, {"n+1\0"sv, "ni1\0"sv}, 344) || starts(h, {"n+2\0"sv}, 4); },
         .hint = save_arrays},
  Format{.name = "HDF5", .extensions = ".h5 .hdf5 .he5",
         .matches = [](Bytes h) { return starts(h, {"\x89HDF\r\n"}); }, .hint = save_arrays},
  Format{.name = "LMDB", .extensions = ".lmdb",
         .matches = [](Bytes h) { return starts(h, {"\xDE\xC0\xEF\xBE"}, 16); }, .hint = write_out},
  Format{.name = "Parquet", .extensions = ".parquet",
         .matches = [](Bytes h) { return starts(h, {"PAR1"}); }, .hint = "read it with scan_parquet, of pixstat's Python package"},
  Format{.name = "7z or RAR", .extensions = ".7z .rar",
         .matches = [](Bytes h) { return starts(h, {"7z\xBC\xAF", "Rar!\x1A"}); },
         .hint = "unpack it, or pack it again as tar or zip"},
  Format{.name = "Photoshop", .extensions = ".psd",
         .matches = [](Bytes h) { return starts(h, {"8BPS\0"sv}); }, .hint = convert},
  Format{.name = "PAM", .extensions = ".pam",
         .matches = [](Bytes h) { return starts(h, {"P7\nWIDTH"}); }, .hint = convert},
  Format{.name = "QOI", .extensions = ".qoi", .matches = [](Bytes h) { return starts(h, {"qoif"}); },
         .hint = convert},
  Format{.name = "this image format", .extensions = ".tga .pcx .sgi .dds .dib .ico .ras .jxr .xcf", .hint = convert},
  Format{.name = "a part of a split archive", .extensions = ".aa .z01 .001 .part00 .partaa",
         .matches = [](Bytes h) { return starts(h, {"PK\7\x08"}); },
         .hint = "join the parts first, with cat or for a zip with zip -s 0"},
  Format{.name = "this compression", .extensions = ".lzma .lz4 .lzo .lz", .hint = "decompress it into pixstat -"},
};
// clang-format on

template <class Test>
const Format* find_format(Test test) {
  const auto* const found = std::find_if(formats.begin(), formats.end(), test);
  return found == formats.end() ? nullptr : found;
}

}  // namespace

const Format* sniff(Bytes head) {
  head = head.first(std::min(head.size(), sniff_bytes));
  return find_format([&](const Format& row) { return row.matches != nullptr && row.matches(head); });
}

const Format* decodable_format(Bytes head) {
  const Format* const format = sniff(head);
  return format != nullptr && format->decode != nullptr ? format : nullptr;
}

const Format* format_named(std::string_view path) {
  return find_format([&](const Format& row) { return has_extension(path, row.extensions); });
}

BadImage why_undecodable(Bytes head, std::string_view path) {
  const Format* format = sniff(head);
  if (format == nullptr) {
    if (const auto what = failed_download(head)) return {ProblemKind::not_an_image, std::string(*what)};
    format = format_named(path);
  }
  if (format == nullptr || format->decode != nullptr) {
    return {ProblemKind::not_an_image, "its first bytes are those of no image format"};
  }
  return {ProblemKind::unsupported, fmt::format("{} is not supported; {}", format->name, format->hint)};
}

}  // namespace pixstat
