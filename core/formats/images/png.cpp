#include <libdeflate.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"
#include "core/base/inflate.hpp"
#include "core/formats/format.hpp"
#include "core/formats/images/orientation.hpp"
#include "core/formats/images/png_chunks.hpp"
#include "core/formats/images/png_filter.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

/// Up to here an image is inflated in one call of libdeflate, which starts sooner. ISA-L is faster on a larger one,
/// whose rows it streams through the CPU's cache.
constexpr size_t max_inflated_bytes = size_t{128} << 10;
constexpr size_t block_bytes = size_t{48} << 10;
/// Some writers leave a little data after the last row. The limit keeps a file from wasting time.
constexpr size_t max_surplus_bytes = size_t{1} << 20;

/// The pixels that are stored together: all of them, or one of Adam7's seven grids.
struct InterlacePass {
  size_t x, y, x_step, y_step;
  size_t width = 0;
  size_t height = 0;
  size_t row_bytes = 0;
};

std::vector<InterlacePass> passes_of(const PngChunks& png) {
  std::vector<InterlacePass> passes{{0, 0, 1, 1}};
  if (png.interlaced) {
    passes = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
  }
  for (InterlacePass& pass : passes) {
    pass.width = (png.info.width + pass.x_step - 1 - pass.x) / pass.x_step;
    pass.height = (png.info.height + pass.y_step - 1 - pass.y) / pass.y_step;
    pass.row_bytes = (pass.width * png.info.samples * png.bit_depth + 7) / 8;
  }
  std::erase_if(passes, [](const InterlacePass& pass) { return pass.width == 0 || pass.height == 0; });
  return passes;
}

/// Kept by each thread from image to image.
struct Scratch {
  Handle<libdeflate_decompressor, libdeflate_free_decompressor> deflate{allocated(libdeflate_alloc_decompressor())};
  Buffer joined;
  Buffer inflated;
  Buffer restored;
  Buffer widened;
};

/// The inflated rows, still filtered.
class FilteredRows {
 public:
  FilteredRows(const PngChunks& png, size_t total_bytes, Scratch& scratch) : png_(png), buffer_(scratch.inflated) {
    // If the single call fails, streaming tells apart extra data, damage and truncation.
    if (total_bytes > max_inflated_bytes || !inflate_at_once(total_bytes, scratch)) {
      stream_.emplace(Inflater::Wrapper::zlib,
                      [this] { return chunk_ < png_.data.size() ? png_.data[chunk_++] : Bytes(); });
    }
  }

  const uint8_t* next(size_t bytes) {
    if (!stream_) return buffer_.data() + std::exchange(offset_, offset_ + bytes);
    if (read(bytes) < bytes) throw BadImage(ProblemKind::corrupt, "its pixel data is shorter than its header says");
    return buffer_.data();
  }

  /// Reads up to the stream's checksum.
  void finish() {
    if (stream_ && read(max_surplus_bytes) == max_surplus_bytes) {
      throw BadImage(ProblemKind::corrupt, "its pixel data is far longer than its header says");
    }
  }

 private:
  bool inflate_at_once(size_t total_bytes, Scratch& scratch) {
    Bytes compressed = png_.data.front();
    if (png_.data.size() > 1) {
      scratch.joined.resize(0);
      for (const Bytes piece : png_.data) {
        if (scratch.joined.size() + piece.size() > 2 * max_inflated_bytes) return false;
        scratch.joined.append(piece);
      }
      compressed = scratch.joined.bytes();
    }
    buffer_.resize(total_bytes + png_row_slack);
    return libdeflate_zlib_decompress(scratch.deflate.get(), compressed.data(), compressed.size(), buffer_.data(),
                                      total_bytes, nullptr) == LIBDEFLATE_SUCCESS;
  }

  size_t read(size_t bytes) {
    buffer_.resize(bytes + png_row_slack);
    try {
      return stream_->read(buffer_.writable().first(bytes));
    } catch (const InflateError& error) {
      if (error.cut() && !png_.closed) throw BadImage(ProblemKind::truncated, "the file ends inside its pixel data");
      throw BadImage(ProblemKind::corrupt, error.what());
    }
  }

  const PngChunks& png_;
  Buffer& buffer_;
  size_t offset_ = 0;
  size_t chunk_ = 0;
  std::optional<Inflater> stream_;
};

/// Makes whole, little-endian samples of restored rows.
const uint8_t* widen(const PngChunks& png, const InterlacePass& pass, Bytes rows, Buffer& widened) {
  if (png.bit_depth == 8) return rows.data();
  if (png.bit_depth == 16) {
    widened.resize(0);
    widened.append(rows);
    swap_byte_order(widened.writable(), 2);
    return widened.data();
  }
  const size_t height = rows.size() / pass.row_bytes;
  widened.resize(height * pass.width);
  for (size_t y = 0; y < height; ++y) {
    unpack_bits(&rows[y * pass.row_bytes], pass.width, png.bit_depth, SampleType::uint8,
                widened.data() + y * pass.width);
  }
  return widened.data();
}

void decode_pass(const PngChunks& png, const InterlacePass& pass, FilteredRows& rows, Scratch& scratch,
                 PixelSink& sink) {
  const size_t row_bytes = pass.row_bytes;
  const size_t pixel_bytes = png.info.pixel_bytes();
  const size_t block_rows = std::clamp<size_t>(block_bytes / row_bytes, 1, pass.height);
  // The block lies directly after the row above it.
  scratch.restored.resize((1 + block_rows) * row_bytes + png_row_slack);
  uint8_t* const above = scratch.restored.data();
  uint8_t* const block = above + row_bytes;
  std::memset(above, 0, row_bytes);

  for (size_t y = 0; y < pass.height; y += block_rows) {
    const size_t height = std::min(block_rows, pass.height - y);
    unfilter_rows(rows.next(height * (1 + row_bytes)), above, height, row_bytes, pixel_bytes);
    sink.consume({.data = widen(png, pass, {block, height * row_bytes}, scratch.widened),
                  .stride_bytes = pass.width * pixel_bytes,
                  .width = pass.width,
                  .height = height,
                  .x = pass.x,
                  .y = pass.y + y * pass.y_step,
                  .x_step = pass.x_step,
                  .y_step = pass.y_step});
    std::memcpy(above, above + height * row_bytes, row_bytes);
  }
}

void decode_png(const ImageFile& file, PixelSink& sink) {
  const PngChunks png = read_png_chunks(file.bytes());
  ImageInfo info = png.info;
  Levels levels{};
  if (info.model == ColorModel::palette) {
    info.palette = &png.palette;
  } else if (png.bit_depth < 8) {
    levels = stretched_levels((1U << png.bit_depth) - 1);
    info.levels = &levels;
  }
  if (png.opacities) info.opacities = &*png.opacities;
  sink.begin(info);

  const std::vector<InterlacePass> passes = passes_of(png);
  size_t total_bytes = 0;
  for (const InterlacePass& pass : passes) total_bytes += pass.height * (1 + pass.row_bytes);
  thread_local Scratch scratch;
  FilteredRows rows(png, total_bytes, scratch);
  for (const InterlacePass& pass : passes) decode_pass(png, pass, rows, scratch, sink);
  rows.finish();
}

}  // namespace

extern const Format png_format{.name = "PNG",
                               .extensions = ".png .apng",
                               .matches = [](Bytes head, std::string_view) { return has_signature(head, {"\x89PNG"}); },
                               .decode = decode_png,
                               .orientation = png_orientation};

}  // namespace pixstat::inline formats
