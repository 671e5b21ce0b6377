#include "core/formats/chunked/chunked_array.hpp"

#include <array>

#include "core/base/text.hpp"

namespace pixstat::inline formats {

void StoredChunk::read(Buffer& into, uint64_t decoded_size) const {
  const auto cut = [] { return BadImage(ProblemKind::truncated, "the file ends inside its pixel data"); };
  if (offset > file->size() || size > file->size() - offset) throw cut();
  if (size > decoded_size + decoded_size / 2 + 65'536)
    throw BadImage(ProblemKind::corrupt, "a chunk is larger than its shape allows");
  into.resize(is_slab ? std::max(size, decoded_size) : size);
  if (file->read_at(offset, into.writable().first(size)) < size) throw cut();
}

Shape ChunkedArray::grid() const {
  Shape counts(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis)
    counts[axis] = shape[axis] == 0 ? 0 : (shape[axis] - 1) / chunk_shape[axis] + 1;
  return counts;
}

bool ChunkedArray::load(const Shape& cell, uint64_t sample_bytes, Buffer& into, Buffer& scratch) const {
  const StoredChunk chunk = locate(cell);
  if (!chunk.file) {
    if (fill.size() == sample_bytes) return false;
    throw BadImage(ProblemKind::truncated, "a chunk is missing, and the array has no fill value");
  }
  const uint64_t bytes = product_of(chunk_shape) * sample_bytes;
  chunk.read(into, bytes);
  decode_chunk(codecs, chunk.skipped_codecs, bytes, into, scratch);
  return true;
}

void ChunkedArray::set_contiguous(SharedBytes file, uint64_t offset, uint64_t sample_bytes, uint64_t record_bytes) {
  const uint64_t slab_bytes = uint64_t{file->seeks_quickly() ? 256U : 2048U} << 10;
  Shape strides(shape.size());
  chunk_shape.assign(shape.size(), 1);
  uint64_t bytes = sample_bytes;
  for (size_t axis = shape.size(); axis-- > 0;) {
    const bool is_record = axis == 0 && record_bytes != 0;
    strides[axis] = is_record ? record_bytes : bytes;
    const uint64_t size = std::max<uint64_t>(shape[axis], 1);
    if (!is_record) chunk_shape[axis] = std::clamp<uint64_t>(slab_bytes / bytes, 1, size);
    bytes = product_of(std::array{bytes, size});
  }
  locate = [file = std::move(file), offset, sample_bytes, strides, sizes = shape,
            slab = chunk_shape](const Shape& cell) {
    Uint128 first = offset;
    uint64_t size = sample_bytes;
    for (size_t axis = 0; axis < cell.size(); ++axis) {
      first += Uint128{cell[axis]} * slab[axis] * strides[axis];
      size *= std::min(slab[axis], sizes[axis] - cell[axis] * slab[axis]);
    }
    return StoredChunk{file, static_cast<uint64_t>(std::min<Uint128>(first, UINT64_MAX)), size, 0, true};
  };
}

ArrayList ArrayList::of(std::vector<ChunkedArray> arrays) {
  const auto held = std::make_shared<std::vector<ChunkedArray>>(std::move(arrays));
  return {held->size(), [held](size_t index) { return SharedArray(held, &held->at(index)); }};
}

uint64_t coordinate_bytes(std::string_view type) {
  constexpr uint64_t max_letters = 1024;
  const uint64_t size = type.size() > 2 ? parse_number<uint64_t>(type.substr(2)).value_or(0) : 0;
  if (size == 0 || size > max_letters) return 0;
  if (type[1] == 'S' || type[1] == 'U') return type[1] == 'U' ? 4 * size : size;
  return is_among(type.substr(1), "b1 i1 i2 i4 i8 u1 u2 u4 u8 f4 f8") ? size : 0;
}

bool next_cell(Shape& cell, const Shape& end) {
  for (size_t axis = cell.size(); axis-- > 0; cell[axis] = 0) {
    if (++cell[axis] < end[axis]) return true;
  }
  return false;
}

Shape cell_at(uint64_t index, const Shape& sizes) {
  Shape cell(sizes.size());
  for (size_t axis = sizes.size(); axis-- > 0; index /= sizes[axis]) cell[axis] = index % sizes[axis];
  return cell;
}

uint64_t index_of_cell(const Shape& cell, const Shape& sizes) {
  uint64_t index = 0;
  for (size_t axis = 0; axis < sizes.size(); ++axis) index = index * sizes[axis] + cell[axis];
  return index;
}

}  // namespace pixstat::inline formats
