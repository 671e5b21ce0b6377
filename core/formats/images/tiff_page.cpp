#include "core/formats/images/tiff_page.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

#include "core/formats/images/jpeg2000.hpp"
#include "core/formats/images/tiff_deflate.hpp"
#include "core/formats/images/tiff_lerc.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

/// A large image is cut into parts of about this size, for the workers to share.
constexpr size_t part_bytes = size_t{8} << 20;
/// A larger strip is read row by row, and larger tiles one at a time.
constexpr size_t large_piece_bytes = size_t{16} << 20;

/// GDAL's sparse files leave out the pieces that are all nodata or, if they have no such value, all 0.
bool is_absent(const TiffReader& tiff, uint32_t index) {
  return TIFFGetStrileOffset(tiff.get(), index) == 0 && TIFFGetStrileByteCount(tiff.get(), index) == 0;
}

bool has_absent_pieces(const TiffReader& tiff, const TiffLayout& layout) {
  for (uint32_t index = 0; index < layout.pieces() * layout.planes; ++index) {
    if (is_absent(tiff, index)) return true;
  }
  return false;
}

/// Decodes strips or tiles, on one thread.
class PieceDecoder {
 public:
  PieceDecoder(const ByteSource& file, const TiffLayout& layout, const TiffReader& tiff)
      : file_(file),
        layout_(layout),
        tiff_(tiff),
        row_samples_(layout.piece_width * layout.info.samples / layout.planes),
        stored_row_bytes_((row_samples_ * layout.bits + 7) / 8),
        sample_bytes_(bytes_of(layout.info.type)) {
    const auto expected = layout.tiled ? TIFFTileRowSize64(tiff.get()) : TIFFScanlineSize64(tiff.get());
    tiff.check(expected == stored_row_bytes_);
  }

  /// The memory in use at one time.
  uint64_t held_bytes(const PixelSink& sink) const {
    const uint64_t plane = layout_.piece_height * row_samples_ * sample_bytes_;
    if (layout_.lerc) return plane * (joins_planes(sink) ? layout_.planes + 6 : 6);
    if (joins_planes(sink)) return plane * (layout_.planes + 2);
    if (layout_.jpeg2000) return 6 * plane;  // OpenJPEG gives each sample 32 bits.
    if (goes_by_row()) return 3 * row_samples_ * sample_bytes_;
    return sample_bytes_ * 8 == layout_.bits ? plane : 3 * plane;
  }

  void decode(size_t piece, PixelSink& sink) {
    PixelBlock block{.x = piece % layout_.pieces_across() * layout_.piece_width,
                     .y = piece / layout_.pieces_across() * layout_.piece_height};
    block.width = std::min(layout_.piece_width, layout_.info.width - block.x);  // Tiles at the edges are padded.
    block.height = std::min(layout_.piece_height, layout_.info.height - block.y);
    if (joins_planes(sink)) return decode_joined(piece, block, sink);

    block.stride_bytes = row_samples_ * sample_bytes_;
    for (size_t plane = 0; plane < layout_.planes; ++plane) {
      if (layout_.planes > 1) block.plane = plane;
      const uint32_t index = index_of(piece, plane);
      if (goes_by_row()) {
        decode_by_row(index, block, sink);
      } else {
        block.data = read(index, block.height);
        sink.consume(block);
      }
    }
  }

 private:
  bool joins_planes(const PixelSink& sink) const { return layout_.planes > 1 && !sink.takes_planes(); }
  bool goes_by_row() const {
    return !layout_.tiled && !layout_.lerc && layout_.piece_height * stored_row_bytes_ > large_piece_bytes;
  }

  uint32_t index_of(size_t piece, size_t plane) const {
    const auto index = static_cast<uint32_t>(plane * layout_.pieces() + piece);
    const uint64_t offset = TIFFGetStrileOffset(tiff_.get(), index);
    if (offset > file_.size() || TIFFGetStrileByteCount(tiff_.get(), index) > file_.size() - offset) {
      throw BadImage(ProblemKind::truncated, "the file ends inside its pixel data");
    }
    return index;
  }

  const uint8_t* read(uint32_t index, size_t rows) {
    if (is_absent(tiff_, index)) return blank(rows);
    stored_.resize((layout_.tiled ? layout_.piece_height : rows) * stored_row_bytes_);
    if (layout_.deflated) {
      DeflatedPiece piece(file_, tiff_, layout_, index);
      piece.read(stored_.writable(), stored_row_bytes_);
      piece.finish();
    } else if (layout_.jpeg2000) {
      read_jpeg2000(index, rows);
    } else if (layout_.lerc) {
      decode_lerc_piece(compressed(index).bytes(), tiff_, layout_, stored_.writable());
    } else {
      const auto read_piece = layout_.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
      const auto wanted = static_cast<tmsize_t>(stored_.size());
      tiff_.check(read_piece(tiff_.get(), index, stored_.data(), wanted) == wanted);
    }
    return widen(rows);
  }

  Buffer compressed(uint32_t index) const {
    const uint64_t size = TIFFGetStrileByteCount(tiff_.get(), index);
    if (size == 0 || size > 2 * stored_.size() + part_bytes)
      throw BadImage(ProblemKind::corrupt, "a strip or tile has an impossible size");
    Buffer stream(size);
    stream.resize(file_.read_at(TIFFGetStrileOffset(tiff_.get(), index), stream.writable()));
    return stream;
  }

  void read_jpeg2000(uint32_t index, size_t rows) {
    if (sample_bytes_ * 8 != layout_.bits)
      throw BadImage(ProblemKind::corrupt, "a JPEG 2000 tile has an impossible size");
    const Buffer stream = compressed(index);
    ImageInfo tile = layout_.info;
    tile.width = layout_.piece_width;
    tile.height = layout_.piece_height;
    const size_t columns = std::min(tile.width, layout_.info.width - index % layout_.pieces_across() * tile.width);
    decode_jpeg2000_tile(stream.bytes(), tile, {{0, columns}, {0, rows}}, layout_.jpeg2000_ycc, stored_.data());
  }

  const uint8_t* blank(size_t rows) {
    widened_.resize(rows * row_samples_ * sample_bytes_);
    fill_samples(widened_.writable(), layout_.info.type, layout_.info.nodata.value_or(0));
    return widened_.data();
  }

  void decode_by_row(uint32_t index, PixelBlock row, PixelSink& sink) {
    const size_t end = row.y + row.height;
    const auto plane = static_cast<uint16_t>(row.plane.value_or(0));
    stored_.resize(stored_row_bytes_);
    const bool absent = is_absent(tiff_, index);
    std::optional<DeflatedPiece> deflated;
    if (layout_.deflated && !absent) deflated.emplace(file_, tiff_, layout_, index);
    for (row.height = 1; row.y < end; ++row.y) {
      if (deflated) {
        deflated->read(stored_.writable(), stored_row_bytes_);
      } else if (!absent) {
        tiff_.check(TIFFReadScanline(tiff_.get(), stored_.data(), static_cast<uint32_t>(row.y), plane) > 0);
      }
      row.data = absent ? blank(1) : widen(1);
      sink.consume(row);
    }
    if (deflated) deflated->finish();
  }

  void decode_joined(size_t piece, PixelBlock block, PixelSink& sink) {
    const size_t pixels = block.height * layout_.piece_width;
    joined_.resize(pixels * layout_.info.pixel_bytes());
    for (size_t plane = 0; plane < layout_.planes; ++plane) {
      interleave_plane(read(index_of(piece, plane), block.height), pixels, plane, layout_.info, joined_.data());
    }
    block.data = joined_.data();
    block.stride_bytes = layout_.piece_width * layout_.info.pixel_bytes();
    sink.consume(block);
  }

  /// Makes whole samples of the rows just read. libtiff has put those of whole bytes in the machine's order.
  const uint8_t* widen(size_t rows) {
    const unsigned bits = layout_.bits;
    if (bits == sample_bytes_ * 8) return stored_.data();
    const size_t row_bytes = row_samples_ * sample_bytes_;
    widened_.resize(rows * row_bytes);
    if (bits > sample_bytes_ * 8) {
      for (size_t i = 0; i < widened_.size(); ++i) widened_.data()[i] = stored_.data()[2 * i + 1];
      return widened_.data();
    }
    if (bits == 24) swap_byte_order(stored_.writable(), 3);
    for (size_t y = 0; y < rows; ++y) {
      unpack_bits(stored_.data() + y * stored_row_bytes_, row_samples_, bits, layout_.info.type,
                  widened_.data() + y * row_bytes);
    }
    return widened_.data();
  }

  const ByteSource& file_;
  const TiffLayout& layout_;
  const TiffReader& tiff_;
  size_t row_samples_;
  size_t stored_row_bytes_;
  size_t sample_bytes_;
  Buffer stored_;
  Buffer widened_;
  Buffer joined_;
};

/// Opening a file of many tiles is slow, so its parts reuse readers.
class ReaderPool {
 public:
  explicit ReaderPool(const ByteSource& file) : file_(file) {}

  std::unique_ptr<TiffReader> take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return std::make_unique<TiffReader>(file_);
    }
    auto reader = std::move(idle_.back());
    idle_.pop_back();
    return reader;
  }

  void give_back(std::unique_ptr<TiffReader> reader) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(reader));
  }

 private:
  const ByteSource& file_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<TiffReader>> idle_;
};

void decode_pieces(const ByteSource& file, const TiffLayout& layout, const TiffReader& tiff, PixelSink& sink,
                   bool in_parts) {
  PieceDecoder first(file, layout, tiff);
  const uint64_t held_bytes = first.held_bytes(sink);
  sink.reserve(held_bytes);
  const size_t piece_bytes = layout.piece_width * layout.piece_height * layout.info.pixel_bytes();
  const size_t pieces_per_part = std::max<size_t>(part_bytes / piece_bytes, 1);
  if (!in_parts || layout.pieces() <= pieces_per_part || held_bytes > large_piece_bytes) {
    for (size_t piece = 0; piece < layout.pieces(); ++piece) first.decode(piece, sink);
    return;
  }
  ReaderPool readers(file);
  sink.in_parts((layout.pieces() + pieces_per_part - 1) / pieces_per_part, [&](size_t part, PixelSink& part_sink) {
    auto reader = readers.take();
    PieceDecoder decoder(file, layout, *reader);
    const size_t end = std::min((part + 1) * pieces_per_part, layout.pieces());
    for (size_t piece = part * pieces_per_part; piece < end; ++piece) decoder.decode(piece, part_sink);
    readers.give_back(std::move(reader));
  });
}

void decode_as_rgba(const TiffLayout& layout, const TiffReader& tiff, PixelSink& sink) {
  TIFFRGBAImage image{};
  std::array<char, 1024> message{};
  if (TIFFRGBAImageBegin(&image, tiff.get(), 1, message.data()) == 0)
    throw BadImage(ProblemKind::unsupported, message.data());
  const Handle<TIFFRGBAImage, TIFFRGBAImageEnd> owner(&image);
  image.req_orientation = image.orientation;

  const size_t width = layout.info.width;
  const size_t band_height = std::min(layout.piece_height, layout.info.height);
  sink.reserve(width * band_height * 4 + layout.piece_width * layout.piece_height * 3);
  Buffer band(width * band_height * 4);
  for (size_t y = 0; y < layout.info.height; y += band_height) {
    const size_t height = std::min(band_height, layout.info.height - y);
    image.row_offset = static_cast<int>(y);
    tiff.check(TIFFRGBAImageGet(&image, reinterpret_cast<uint32_t*>(band.data()), static_cast<uint32_t>(width),
                                static_cast<uint32_t>(height)) != 0);
    for (size_t i = 0; i < width * height; ++i) std::memmove(band.data() + 3 * i, band.data() + 4 * i, 3);
    sink.consume({.data = band.data(), .stride_bytes = width * 3, .width = width, .height = height, .y = y});
  }
}

}  // namespace

void decode_page(const ByteSource& file, const TiffLayout& layout, const TiffReader& tiff, PixelSink& sink,
                 bool in_parts) {
  if (layout.needs_rgba_interface) {
    decode_as_rgba(layout, tiff, sink);
    for (uint32_t index = 0; layout.deflated && index < layout.pieces() * layout.planes; ++index) {
      DeflatedPiece(file, tiff, layout, index).finish();
    }
  } else {
    decode_pieces(file, layout, tiff, sink, in_parts);
  }
  if (!layout.info.nodata && layout.info.shown == nullptr && has_absent_pieces(tiff, layout))
    sink.note(Note::unwritten_pieces);
}

}  // namespace pixstat::inline formats
