#include "core/formats/unsupported.hpp"

#include <array>

namespace pixstat::inline formats {

using namespace std::string_view_literals;

extern const Format camera_raw_format{
    .name = "camera raw",
    .extensions = ".cr2 .cr3 .nef .arw .dng .raf .orf .rw2",
    .matches =
        [](Bytes head, std::string_view) {
          return has_signature(head, {"II*\0\x10\0\0\0CR"sv, "FUJIFILMCCD"}) || has_brand(head, {"crx "});
        },
    .hint = "develop it to TIFF or PNG first"};

std::span<const Format> unsupported_formats() {
  constexpr std::string_view convert = "convert it to PNG, for example with ImageMagick's mogrify -format png";

  // clang-format off
  static constexpr std::array formats{
    Format{.name = "HDF5 or NetCDF under this name",
           .matches = [](Bytes head, std::string_view) { return has_signature(head, {"\x89HDF\r\n", "CDF\x01", "CDF\x02", "CDF\x05"}); },
           .hint = "end its name with .h5 or .nc, or give the file itself as the source"},
    Format{.name = "LMDB under this name",
           .matches = [](Bytes head, std::string_view) { return has_signature(head, {"\xDE\xC0\xEF\xBE"}, 16); },
           .hint = "end its name with .mdb or .lmdb, or give the file itself as the source"},
    Format{.name = "Parquet or Arrow under this name",
           .matches = [](Bytes head, std::string_view) { return has_signature(head, {"PAR1", "ARROW1"}); },
           .hint = "end its name with .parquet or .arrow, or give the file itself as the source"},
    Format{.name = "7z or RAR", .extensions = ".7z .rar",
           .matches = [](Bytes head, std::string_view) { return has_signature(head, {"7z\xBC\xAF", "Rar!\x1A"}); },
           .hint = "unpack it, or pack it again as tar or zip"},
    Format{.name = "Photoshop", .extensions = ".psd",
           .matches = [](Bytes head, std::string_view) { return has_signature(head, {"8BPS\0"sv}); }, .hint = convert},
    Format{.name = "PAM", .extensions = ".pam",
           .matches = [](Bytes head, std::string_view) { return has_signature(head, {"P7\nWIDTH"}); }, .hint = convert},
    Format{.name = "QOI", .extensions = ".qoi", .matches = [](Bytes head, std::string_view) { return has_signature(head, {"qoif"}); },
           .hint = convert},
    Format{.name = "this image format", .extensions = ".tga .pcx .sgi .dds .dib .ico .ras .jxr .xcf", .hint = convert},
    Format{.name = "a part of a split archive", .extensions = ".aa .z01 .001 .part00 .partaa",
           .matches = [](Bytes head, std::string_view) { return has_signature(head, {"PK\7\x08"}); },
           .hint = "join the parts first, with cat or for a zip with zip -s 0"},
    Format{.name = "this compression", .extensions = ".lzma .lz4 .lzo .lz", .hint = "decompress it first, or pipe the decompressed data to pixstat -"},
  };
  // clang-format on
  return formats;
}

}  // namespace pixstat::inline formats
