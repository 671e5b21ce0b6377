#include "core/formats/images/tiff_deflate.hpp"

#include <algorithm>

namespace pixstat::inline formats {
namespace {

constexpr size_t step_bytes = size_t{256} << 10;

/// Each value was stored as its difference from the one `stride` before it.
template <class T>
void add_up(MutableBytes row, size_t stride) {
  auto* const values = reinterpret_cast<T*>(row.data());
  for (size_t i = stride; i < row.size() / sizeof(T); ++i) values[i] = static_cast<T>(values[i] + values[i - stride]);
}

}  // namespace

DeflatedPiece::DeflatedPiece(const ByteSource& file, const TiffReader& tiff, const TiffLayout& layout, uint32_t index)
    : layout_(layout),
      swapped_(TIFFIsByteSwapped(tiff.get()) != 0),
      offset_(TIFFGetStrileOffset(tiff.get(), index)),
      end_(offset_ + TIFFGetStrileByteCount(tiff.get(), index)),
      inflater_(Inflater::Wrapper::zlib, [this, &file] {
        input_.resize(std::min(end_ - offset_, step_bytes));
        input_.resize(file.read_at(offset_, input_.writable()));
        offset_ += input_.size();
        return input_.bytes();
      }) {}

size_t DeflatedPiece::inflate(MutableBytes into) try {
  return inflater_.read(into);
} catch (const InflateError& error) {
  throw BadImage(ProblemKind::corrupt, error.what());
}

void DeflatedPiece::read(MutableBytes rows, size_t row_bytes) {
  if (inflate(rows) < rows.size()) throw BadImage(ProblemKind::corrupt, "a strip or tile has too few pixels");
  const unsigned bits = layout_.bits;
  if (swapped_ && bits > 8 && bits % 8 == 0 && layout_.predictor != PREDICTOR_FLOATINGPOINT)
    swap_byte_order(rows, bits / 8);
  const auto add = bits == 8    ? add_up<uint8_t>
                   : bits == 16 ? add_up<uint16_t>
                   : bits == 32 ? add_up<uint32_t>
                                : add_up<uint64_t>;
  for (size_t at = 0; at < rows.size(); at += row_bytes) {
    const MutableBytes row = rows.subspan(at, row_bytes);
    if (layout_.predictor == PREDICTOR_HORIZONTAL) add(row, layout_.info.samples / layout_.planes);
    if (layout_.predictor == PREDICTOR_FLOATINGPOINT) undo_float_prediction(row);
  }
}

/// A row holds all its samples' highest bytes, then all the next ones, and so on, as differences.
void DeflatedPiece::undo_float_prediction(MutableBytes row) {
  add_up<uint8_t>(row, layout_.info.samples / layout_.planes);
  spare_.resize(0);
  spare_.append(row);
  const size_t size = layout_.bits / 8;
  const size_t count = row.size() / size;
  for (size_t byte = 0; byte < size; ++byte) {
    const uint8_t* const plane = spare_.data() + (size - 1 - byte) * count;
    for (size_t i = 0; i < count; ++i) row[i * size + byte] = plane[i];
  }
}

void DeflatedPiece::finish() {
  spare_.resize(step_bytes / 16);
  const uint64_t most = layout_.piece_width * layout_.piece_height * layout_.info.pixel_bytes() + (uint64_t{16} << 20);
  for (uint64_t surplus = 0; inflate(spare_.writable()) == spare_.size(); surplus += spare_.size()) {
    if (surplus > most) throw BadImage(ProblemKind::corrupt, "a strip or tile has far too many pixels");
  }
}

}  // namespace pixstat::inline formats
