#include "core/formats/images/tiff_lerc.hpp"

#include <Lerc_c_api.h>
#include <Lerc_types.h>
#include <fmt/format.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <cstring>

#include "core/base/inflate.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

constexpr std::string_view lerc_signature = "Lerc2 ";
/// The last that liblerc 4.0 reads.
constexpr uint32_t known_lerc_version = 6;

BadImage damaged_lerc() {
  return {ProblemKind::corrupt, "a strip or tile of LERC is damaged"};
}

Bytes unwrapped_lerc(Bytes piece, size_t most, Buffer& blob) try {
  if (has_at(piece, 0, lerc_signature)) return piece;
  blob.resize(most);
  if (!has_at(piece, 0, "\x28\xB5\x2F\xFD")) {
    Inflater inflater(Inflater::Wrapper::zlib, [&] { return std::exchange(piece, {}); });
    return blob.bytes().first(inflater.read(blob.writable()));
  }
  const size_t size = ZSTD_decompress(blob.data(), blob.size(), piece.data(), piece.size());
  if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  if (ZSTD_isError(size) != 0) throw damaged_lerc();
  return blob.bytes().first(size);
} catch (const InflateError&) {
  throw damaged_lerc();
}

void check_lerc(lerc_status status, Bytes blob) {
  if (status == 0) return;
  const bool has_version = has_at(blob, 0, lerc_signature) && blob.size() >= lerc_signature.size() + 4;
  const uint32_t version = has_version ? load_little_endian<uint32_t>(&blob[lerc_signature.size()]) : 0;
  if (version > known_lerc_version && version <= UINT8_MAX)
    throw BadImage(ProblemKind::unsupported, fmt::format("this liblerc is too old for version {} of LERC", version));
  if (status == static_cast<lerc_status>(LercNS::ErrCode::HasNoData))
    throw BadImage(ProblemKind::unsupported, "LERC with a nodata value of its own is not supported");
  throw damaged_lerc();
}

/// The start of what lerc_getBlobInfo gives. A blob's bands are planes, and its depth is their samples a pixel.
struct LercInfo {
  unsigned version;
  unsigned type;
  unsigned depth;
  unsigned width;
  unsigned height;
  unsigned planes;
  unsigned valid_pixels;
  unsigned size;
  unsigned masks;

  size_t pixels() const { return size_t{width} * height; }
  size_t samples() const { return size_t{depth} * planes; }
};

LercInfo lerc_info(Bytes blob) {
  std::array<unsigned, sizeof(LercInfo) / sizeof(unsigned)> fields{};
  check_lerc(lerc_getBlobInfo(blob.data(), static_cast<unsigned>(blob.size()), fields.data(), nullptr,
                              static_cast<int>(fields.size()), 0),
             blob);
  return std::bit_cast<LercInfo>(fields);
}

/// By their numbers in LERC.
constexpr std::array lerc_types{SampleType::int8,  SampleType::uint8,  SampleType::int16,   SampleType::uint16,
                                SampleType::int32, SampleType::uint32, SampleType::float32, SampleType::float64};

/// What takes the place of a sample that a mask hides.
double lerc_filling(SampleType type, std::optional<double> nodata) {
  if (type == SampleType::float32 || type == SampleType::float64) return NAN;
  if (nodata && as_stored(*nodata, type)) return *nodata;
  throw BadImage(ProblemKind::unsupported, "LERC masks some of its integers, and it has no nodata value for them");
}

/// Copies the valid samples into pixels of `samples`. If that is one more than the blob has, it makes the last opaque.
void interleave_lerc(const LercInfo& lerc, Bytes values, Bytes valid, size_t samples, MutableBytes rows) {
  const size_t size = bytes_of(lerc_types.at(lerc.type));
  const size_t run = lerc.depth * size;
  for (size_t plane = 0; plane < lerc.planes; ++plane) {
    const size_t first = plane * lerc.pixels();
    const Bytes mask = valid.subspan(lerc.masks > 1 ? first : 0);
    for (size_t pixel = 0; pixel < rows.size() / (samples * size); ++pixel) {
      if (!mask.empty() && mask[pixel] == 0) continue;
      std::memcpy(&rows[pixel * samples * size + plane * run], &values[(first + pixel) * run], run);
      if (samples > lerc.samples()) rows[(pixel + 1) * samples - 1] = UINT8_MAX;
    }
  }
}

}  // namespace

void decode_lerc_piece(Bytes piece, const TiffReader& tiff, const TiffLayout& layout, MutableBytes rows) {
  const size_t samples = layout.info.samples / layout.planes;
  const size_t size = layout.bits / 8;
  const size_t pixels = rows.size() / (samples * size);
  Buffer unwrapped;
  const Bytes blob =
      unwrapped_lerc(piece, 2 * layout.piece_width * layout.piece_height * samples * size + (1 << 20), unwrapped);
  const LercInfo lerc = lerc_info(blob);
  // A last band of nothing but clear and opaque bytes is stored as the mask.
  const bool mask_is_alpha = layout.info.alpha && size == 1 && lerc.samples() + 1 == samples;
  const SampleType type = layout.info.model == ColorModel::cmyk && size == 2 ? SampleType::uint16 : layout.info.type;
  if (lerc.type >= lerc_types.size() || lerc_types.at(lerc.type) != type || lerc.width != layout.piece_width ||
      lerc.height > layout.piece_height || lerc.pixels() < pixels || (lerc.samples() != samples && !mask_is_alpha) ||
      (lerc.masks > 1 && lerc.masks != lerc.planes)) {
    throw damaged_lerc();
  }

  const bool is_as_stored = lerc.planes == 1 && lerc.masks == 0 && !mask_is_alpha && lerc.pixels() == pixels;
  Buffer planes(is_as_stored ? 0 : lerc.pixels() * lerc.samples() * size);
  const MutableBytes values = is_as_stored ? rows : planes.writable();
  std::ranges::fill(values, 0);
  Buffer valid(lerc.pixels() * lerc.masks);
  check_lerc(
      lerc_decode(blob.data(), static_cast<unsigned>(blob.size()), static_cast<int>(lerc.masks),
                  lerc.masks > 0 ? valid.data() : nullptr, static_cast<int>(lerc.depth), static_cast<int>(lerc.width),
                  static_cast<int>(lerc.height), static_cast<int>(lerc.planes), lerc.type, values.data()),
      blob);
  if (TIFFIsByteSwapped(tiff.get()) != 0 && size > 1) swap_byte_order(values, size);
  if (is_as_stored) return;

  if (lerc.masks > 0) fill_samples(rows, type, mask_is_alpha ? 0 : lerc_filling(type, layout.info.nodata));
  interleave_lerc(lerc, values, valid.bytes(), samples, rows);
}

}  // namespace pixstat::inline formats
