#include "core/scan/memory_arrays.hpp"

#include <fmt/format.h>

#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/chunked/array_units.hpp"

namespace pixstat::inline scanning {
namespace {

StoredType stored_type_in_memory(const std::string& type, const std::string& name) {
  if (const auto stored = NumpyHeader{type}.stored_type()) return *stored;
  throw unfit(name, "has a dtype that is neither integers nor floats of 16, 32 or 64 bits");
}

class ViewReader final : public Reader {
 public:
  ViewReader(const ArrayView& view, std::string letters, const std::string& name) {
    const StoredType stored = stored_type_in_memory(view.type, name);
    uint64_t span = stored.bytes();
    auto misalignment = reinterpret_cast<uintptr_t>(view.data);
    for (size_t axis = 0; axis < view.shape.size(); ++axis) {
      span += (view.shape[axis] - 1) * view.strides[axis];
      misalignment |= view.strides[axis];
    }
    if (misalignment % stored.bytes() != 0) throw unfit(name, "is not aligned in memory; copy it first");
    layout_ = std::make_shared<StridedArray>(StridedArray{{view.shape, std::move(letters)}, stored, view.strides});
    samples_ = std::make_shared<MemorySource>(Bytes(view.data, span));
  }

  std::optional<Entry> next() override {
    if (next_ == layout_->axes.size("N")) return std::nullopt;
    const uint64_t index = next_++;
    const bool is_batch = layout_->axes.letters.find('N') != std::string::npos;
    return Entry{is_batch ? std::to_string(index) : "",
                 strided_unit(layout_, samples_, layout_->offset_of("N", index))};
  }

 private:
  std::shared_ptr<const StridedArray> layout_;
  SharedBytes samples_;
  uint64_t next_ = 0;
};

/// A block is read only as a chunk is: whole, and not before a unit needs it.
class BlockSource final : public ByteSource {
 public:
  BlockSource(const BlockArray& array, Shape cell, uint64_t size)
      : array_(array), cell_(std::move(cell)), size_(size) {}

  uint64_t size() const override { return size_; }
  size_t read_at(uint64_t /*offset*/, MutableBytes into) const override {
    array_.read(cell_, into);
    return into.size();
  }

 private:
  const BlockArray& array_;
  Shape cell_;
  uint64_t size_;
};

/// Repeats the view along new first axes.
ArrayView repeated(ArrayView view, std::span<const uint64_t> times) {
  view.shape.insert(view.shape.begin(), times.begin(), times.end());
  view.strides.insert(view.strides.begin(), times.size(), 0);
  return view;
}

}  // namespace

Error unfit(const std::string& name, std::string_view fault) {
  return {Failure::data, fmt::format("{} {}", name, fault)};
}

std::unique_ptr<Reader> open_view(const ArrayView& view, std::string letters, const std::string& name) {
  return std::make_unique<ViewReader>(view, std::move(letters), name);
}

ChunkedArray as_chunked(const BlockArray& array) {
  ChunkedArray chunked{{.name = array.name,
                        .shape = array.shape,
                        .type = array.type,
                        .dimensions = array.dimensions,
                        .texts = array.texts}};
  chunked.chunk_shape = array.block_shape;
  const uint64_t size = product_of(array.block_shape) * array.sample_bytes;
  chunked.locate = [&array, size](const Shape& cell) {
    return StoredChunk{std::make_shared<BlockSource>(array, cell, size), 0, size};
  };
  return chunked;
}

std::unique_ptr<Reader> open_masks(const MemoryItem& item, const ArrayAxes& axes) {
  // The order of such units depends on the shape of the blocks.
  if ((item.mask_blocks || !item.array) && std::ranges::count(axes.letters, 'N') > 1) return open_common_mask(item);
  const std::string name = "the mask of " + item.name;
  const Shape& given = item.mask ? item.mask->shape : item.mask_blocks.value().shape;
  ArrayAxes plain{axes.shape, axes.letters};
  ArrayAxes with_channel = plain;
  if (const size_t channels = axes.letters.find('C'); channels != std::string::npos) {
    with_channel.shape[channels] = 1;
    plain.shape.erase(plain.shape.begin() + static_cast<ptrdiff_t>(channels));
    plain.letters.erase(channels, 1);
  }
  const auto outer = std::span(plain.shape).first(plain.shape.size() - 2);
  if (item.mask && plain.letters.ends_with("HW") && std::ranges::equal(given, std::span(plain.shape).last(2)))
    return open_view(repeated(*item.mask, outer), plain.letters, name);
  const ArrayAxes& own = given.size() == plain.shape.size() ? plain : with_channel;
  if (given != own.shape) {
    throw unfit(item.name, fmt::format("has the shape {}, so its mask must have {}, and not {}", shape_text(axes.shape),
                                       shape_text(plain.shape), shape_text(given)));
  }
  if (item.mask) return open_view(*item.mask, own.letters, name);
  return open_chunked_array(std::make_shared<ChunkedArray>(as_chunked(item.mask_blocks.value())), {"", own},
                            ArraySteps(own.shape.size()), {});
}

std::unique_ptr<Reader> open_common_mask(const MemoryItem& item) {
  if (!item.mask || item.mask->shape.size() != 2) {
    throw unfit(item.name,
                "has variables, levels, a condition or several axes of samples, so its mask must be H x W; hide other "
                "values with .where(mask)");
  }
  return open_view(repeated(*item.mask, std::array{UINT64_MAX}), "NHW", "the mask of " + item.name);
}

}  // namespace pixstat::inline scanning
