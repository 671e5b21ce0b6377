#pragma once

#include "core/formats/images/tiff_reader.hpp"
#include "core/image/pixels.hpp"

namespace pixstat::inline formats {

/// What a TIFF page's tags say about its pixels, and about how they are cut into pieces: strips or tiles.
struct TiffLayout {
  /// Throws BadImage.
  explicit TiffLayout(const TiffReader& tiff);
  TiffLayout(const TiffLayout&) = delete;  // `info` points to the tables here.
  TiffLayout& operator=(const TiffLayout&) = delete;
  ~TiffLayout() = default;

  ImageInfo info;
  Levels levels{};
  Palette palette{};
  /// Of a stored sample.
  unsigned bits;
  /// 1, or the number of samples where each is stored separately.
  size_t planes = 1;
  /// YCbCr that no JPEG codec turns into RGB: only libtiff's RGBA interface reads it.
  bool needs_rgba_interface = false;

  /// Set for Deflate in the forms that DeflatedPiece knows, which is all except reversed bit order.
  bool deflated = false;
  uint16_t predictor = PREDICTOR_NONE;

  /// Aperio's tiles of JPEG 2000, for which libtiff has no codec, and whether they hold YCbCr.
  bool jpeg2000 = false;
  bool jpeg2000_ycc = false;

  bool lerc = false;

  bool tiled;
  size_t piece_width = 0;
  size_t piece_height = 0;

  size_t pieces_across() const { return (info.width + piece_width - 1) / piece_width; }
  /// In one plane.
  size_t pieces() const { return pieces_across() * ((info.height + piece_height - 1) / piece_height); }
};

bool is_geotiff(const TiffReader& tiff);
/// The text of a tag that libtiff may or may not know. It is valid while the reader stays on its page.
std::optional<std::string_view> text_field(const TiffReader& tiff, uint32_t tag);
/// As GDAL writes it. Throws BadImage.
std::optional<double> parse_nodata(std::string_view text);

}  // namespace pixstat::inline formats
