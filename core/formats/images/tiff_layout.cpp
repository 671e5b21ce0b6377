#include "core/formats/images/tiff_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/formats/format.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint32_t gdal_nodata_tag = 42113;
constexpr uint16_t aperio_ycc = 33003;
constexpr uint16_t aperio_rgb = 33005;
constexpr std::array<uint32_t, 4> geotiff_tags{33550, 33922, 34264, 34735};

/// GDAL and tifffile write these with codecs of their own.
struct ForeignCodec {
  uint16_t number;
  std::string_view name;
};
constexpr std::array foreign_codecs{ForeignCodec{22610, "JPEG XR"}, ForeignCodec{34712, "JPEG 2000"},
                                    ForeignCodec{34933, "PNG"},     ForeignCodec{34934, "JPEG XR"},
                                    ForeignCodec{50002, "JPEG XL"}, ForeignCodec{52546, "JPEG XL"}};

BadImage unsupported(const std::string& what) {
  return {ProblemKind::unsupported, fmt::format("a TIFF with {} is not supported", what)};
}

SampleType sample_type(uint16_t format, unsigned bits) {
  using enum SampleType;
  if (format == SAMPLEFORMAT_IEEEFP) {
    if (bits == 16) return float16;
    if (bits == 32) return float32;
    if (bits == 64) return float64;
  } else if (format <= SAMPLEFORMAT_VOID && bits >= 1 && bits <= 32) {
    const bool is_signed = format == SAMPLEFORMAT_INT;
    if (bits <= 8) return is_signed ? int8 : uint8;
    if (bits <= 16) return is_signed ? int16 : uint16;
    return is_signed ? int32 : uint32;
  }
  throw unsupported(fmt::format("{}-bit {}samples", bits, format > SAMPLEFORMAT_VOID ? "complex " : ""));
}

bool ends_in_alpha(const TiffReader& tiff) {
  uint16_t count = 0;
  const uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count > 0 && kinds[count - 1] != EXTRASAMPLE_UNSPECIFIED;
}

bool is_premultiplied(const TiffReader& tiff) {
  uint16_t count = 0;
  const uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count > 0 && kinds[count - 1] == EXTRASAMPLE_ASSOCALPHA;
}

Palette palette_of(const TiffReader& tiff, unsigned bits) {
  const uint16_t* red = nullptr;
  const uint16_t* green = nullptr;
  const uint16_t* blue = nullptr;
  if (TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 0) {
    throw BadImage(ProblemKind::corrupt, "its palette is missing");
  }
  const auto high_byte = [](uint16_t value) { return static_cast<uint8_t>(value >> 8); };
  Palette palette{};
  for (size_t i = 0; i < size_t{1} << bits; ++i)
    palette[i] = {high_byte(red[i]), high_byte(green[i]), high_byte(blue[i])};
  return palette;
}

/// `colors` are the samples without alpha.
ColorModel color_model(uint16_t photometric, uint64_t colors, SampleType type) {
  switch (photometric) {
    case PHOTOMETRIC_MASK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
      return colors == 1 ? ColorModel::gray : ColorModel::bands;
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR:
      return colors == 3 ? ColorModel::rgb : ColorModel::bands;
    case PHOTOMETRIC_PALETTE:
      if (type != SampleType::uint8) throw unsupported("a palette of more than 256 colours");
      return ColorModel::palette;
    case PHOTOMETRIC_SEPARATED:
      if (colors < 4 || (type != SampleType::uint8 && type != SampleType::uint16))
        throw unsupported("inks other than 8-bit or 16-bit CMYK");
      return ColorModel::cmyk;
    default:
      throw unsupported(fmt::format("photometric interpretation {} (Lab, LogLuv or a raw mosaic)", photometric));
  }
}

uint16_t predictor_of(const TiffReader& tiff, unsigned bits) {
  const auto predictor = tiff.field<uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE);
  if (predictor > PREDICTOR_FLOATINGPOINT || (predictor > PREDICTOR_NONE && (bits < 8 || !std::has_single_bit(bits)))) {
    throw unsupported(fmt::format("predictor {} on {} bits", predictor, bits));
  }
  return predictor;
}

bool has_jpeg2000_tiles(const TiffReader& tiff) {
  const auto compression = tiff.field<uint16_t>(TIFFTAG_COMPRESSION);
  return (compression == aperio_ycc || compression == aperio_rgb) && TIFFIsTiled(tiff.get()) != 0 &&
         tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG &&
         tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE) % 8 == 0;
}

bool is_lerc(const TiffReader& tiff) {
  const auto bits = tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE);
  return tiff.field<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_LERC && bits >= 8 && std::has_single_bit(bits) &&
         (bits != 16 || tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_IEEEFP);
}

/// Empty if there is a decoder for its compression.
std::string why_no_decoder(const TiffReader& tiff) {
  const auto compression = tiff.field<uint16_t>(TIFFTAG_COMPRESSION);
  const auto bits = tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE);
  if (has_jpeg2000_tiles(tiff) || is_lerc(tiff)) return "";
  if (compression == COMPRESSION_JPEG && bits != 8) return fmt::format("JPEG of {} bits is not supported", bits);
  if (TIFFIsCODECConfigured(compression) != 0) return "";
  if (const TIFFCodec* const codec = TIFFFindCODEC(compression))
    return fmt::format("this libtiff was built without its compression, {}", codec->name);
  const auto* const known = std::ranges::find(foreign_codecs, compression, &ForeignCodec::number);
  return fmt::format("libtiff cannot decode its compression, {}",
                     known != foreign_codecs.end() ? std::string(known->name) : fmt::format("number {}", compression));
}

void check_readable(const TiffReader& tiff) {
  if (const std::string why = why_no_decoder(tiff); !why.empty())
    throw BadImage(ProblemKind::unsupported, why + "; save it again with Deflate or LZW");
  if (tiff.field<uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) throw unsupported("a volume");
  uint16_t children = 0;
  const toff_t* offsets = nullptr;
  if ((tiff.field<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0 &&
      TIFFGetField(tiff.get(), TIFFTAG_SUBIFD, &children, &offsets) != 0) {
    throw unsupported("only a preview on its first page, as in a camera's raw file,");
  }
}

}  // namespace

TiffLayout::TiffLayout(const TiffReader& tiff)
    : bits(tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE)), tiled(TIFFIsTiled(tiff.get()) != 0) {
  check_readable(tiff);
  const auto photometric = tiff.field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE);
  const auto compression = tiff.field<uint16_t>(TIFFTAG_COMPRESSION);
  info.width = tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH);
  info.height = tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH);
  info.samples = tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  info.type = sample_type(tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT), bits);
  info.alpha = info.samples > 1 && ends_in_alpha(tiff);
  info.model = color_model(photometric, info.samples - (info.alpha ? 1 : 0), info.type);
  info.white = white_of(info.type, bits);
  info.premultiplied = is_premultiplied(tiff);
  info.nodata = parse_nodata(text_field(tiff, gdal_nodata_tag).value_or(""));
  if (tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) planes = info.samples;

  lerc = is_lerc(tiff);
  jpeg2000 = has_jpeg2000_tiles(tiff);
  jpeg2000_ycc = compression == aperio_ycc;
  const bool codec_gives_rgb = jpeg2000 || (compression == COMPRESSION_JPEG && planes == 1);
  if (photometric == PHOTOMETRIC_YCBCR && info.samples > 1 && !codec_gives_rgb) {
    if (info.samples != 3 || bits != 8) throw unsupported("YCbCr that is not three bytes per pixel");
    needs_rgba_interface = true;
  } else if (info.model == ColorModel::palette) {
    palette = palette_of(tiff, bits);
    info.palette = &palette;
  } else if (info.model == ColorModel::cmyk && bits > 8) {
    if (bits != 16) throw unsupported("inks other than 8-bit or 16-bit CMYK");
    info.type = SampleType::uint8;  // Pillow's formula takes the high bytes.
  } else if (info.type == SampleType::uint8 && (bits < 8 || photometric == PHOTOMETRIC_MINISWHITE)) {
    levels = stretched_levels((1U << bits) - 1, photometric == PHOTOMETRIC_MINISWHITE);
    info.levels = &levels;
  }

  deflated = (compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE) &&
             tiff.field<uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB;
  if (deflated) predictor = predictor_of(tiff, bits);
  piece_width = tiled ? tiff.field<uint32_t>(TIFFTAG_TILEWIDTH) : info.width;
  piece_height = tiled ? tiff.field<uint32_t>(TIFFTAG_TILELENGTH)
                       : std::min<uint64_t>(tiff.field<uint32_t>(TIFFTAG_ROWSPERSTRIP), info.height);
  check_limits({.width = piece_width, .height = piece_height});
}

bool is_geotiff(const TiffReader& tiff) {
  // libtiff registers an unknown tag only when it finds it in the file.
  return std::any_of(geotiff_tags.begin(), geotiff_tags.end(),
                     [&](uint32_t tag) { return TIFFFindField(tiff.get(), tag, TIFF_ANY) != nullptr; });
}

std::optional<std::string_view> text_field(const TiffReader& tiff, uint32_t tag) {
  const TIFFField* const field = TIFFFindField(tiff.get(), tag, TIFF_ASCII);
  if (field == nullptr) return std::nullopt;
  const char* text = nullptr;
  if (TIFFFieldPassCount(field) == 0) {
    return TIFFGetField(tiff.get(), tag, &text) != 0 ? std::optional<std::string_view>(text) : std::nullopt;
  }
  uint32_t count = 0;
  if (TIFFGetField(tiff.get(), tag, &count, &text) == 0 || text == nullptr) return std::nullopt;
  return split({text, count}, '\0').front();
}

std::optional<double> parse_nodata(std::string_view text) {
  text = trimmed(text);
  // "1.#INF" and "1.#QNAN" are from Windows, and neither is counted anyway.
  if (text.empty() || lower_case(text) == "none" || text.find(".#") != std::string_view::npos) return std::nullopt;
  std::string number(text.substr(text.starts_with('+') ? 1 : 0));
  std::replace(number.begin(), number.end(), ',', '.');  // Some writers follow their locale.
  if (const auto value = parse_number<double>(number)) return value;
  throw BadImage(ProblemKind::corrupt, fmt::format("its nodata value, '{}', is not a number", text.substr(0, 40)));
}

}  // namespace pixstat::inline formats
