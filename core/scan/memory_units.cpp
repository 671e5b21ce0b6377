#include "core/scan/memory_units.hpp"

#include <fmt/format.h>

#include "core/formats/arrays/axes.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/registry.hpp"
#include "core/fs/file_index.hpp"

namespace pixstat::inline scanning {
namespace {

Error unfit(const std::string& name, std::string_view fault) {
  return {Failure::data, fmt::format("{} {}", name, fault)};
}

}  // namespace

class MemoryArray {
 public:
  MemoryArray(const ArrayView& view, std::string letters, const std::string& name) {
    const auto stored = NumpyHeader{view.type}.stored_type();
    if (!stored) throw unfit(name, "has a dtype that is neither integers nor floats of 16, 32 or 64 bits");
    uint64_t span = stored->bytes();
    auto misalignment = reinterpret_cast<uintptr_t>(view.data);
    for (size_t axis = 0; axis < view.shape.size(); ++axis) {
      span += (view.shape[axis] - 1) * view.strides[axis];
      misalignment |= view.strides[axis];
    }
    if (misalignment % stored->bytes() != 0) throw unfit(name, "is not aligned in memory; copy it first");
    layout_ = std::make_shared<StridedArray>(StridedArray{{view.shape, std::move(letters)}, *stored, view.strides});
    samples_ = std::make_shared<MemorySource>(Bytes(view.data, span));
  }

  const ArrayAxes& axes() const { return layout_->axes; }
  std::unique_ptr<Unit> unit(uint64_t index) const {
    return strided_unit(layout_, samples_, layout_->offset_of("N", index));
  }

 private:
  std::shared_ptr<const StridedArray> layout_;
  SharedBytes samples_;
};

namespace {

MemoryArray mask_for(const ArrayAxes& axes, ArrayView mask, const std::string& name) {
  std::string letters;
  Shape shape;
  for (size_t axis = 0; axis < axes.shape.size(); ++axis) {
    if (axes.letters[axis] == 'C') continue;
    letters += axes.letters[axis];
    shape.push_back(axes.shape[axis]);
  }
  const Shape given = mask.shape;
  if (const size_t channels = axes.letters.find('C');
      given.size() == axes.shape.size() && channels != std::string::npos && given[channels] == 1) {
    mask.shape.erase(mask.shape.begin() + static_cast<ptrdiff_t>(channels));
    mask.strides.erase(mask.strides.begin() + static_cast<ptrdiff_t>(channels));
  }
  if (mask.shape.size() == 2 && letters.ends_with("HW")) {  // One mask for all images.
    mask.shape.insert(mask.shape.begin(), shape.begin(), shape.end() - 2);
    mask.strides.insert(mask.strides.begin(), shape.size() - 2, 0);
  }
  if (mask.shape != shape) {
    throw unfit(name, fmt::format("has the shape {}, so its mask must have {}, and not {}", shape_text(axes.shape),
                                  shape_text(shape), shape_text(given)));
  }
  return {mask, letters, "the mask of " + name};
}

}  // namespace

struct MemoryFeed::Arrays {
  MemoryArray images;
  std::optional<MemoryArray> mask;
  uint64_t next = 0;
};

MemoryFeed::MemoryFeed(std::span<const MemoryItem> items, ReadOptions& options) : items_(items), options_(options) {}
MemoryFeed::~MemoryFeed() = default;

std::string MemoryFeed::letters_of(const MemoryItem& item) {
  const Shape& shape = item.array.value().shape;
  if (item.is_picture) return shape.size() == 2 ? "HW" : "HWC";
  if (options_.axes.empty() && shape.size() == 2) return options_.axes = "HW";
  if (!options_.axes.empty()) {
    if (options_.axes.size() == shape.size()) return options_.axes;
    throw unfit(item.name,
                fmt::format("has the shape {}, which does not fit the axes {}", shape_text(shape), options_.axes));
  }
  const AxesOrUnread reading = decide_axes({shape}, options_);
  const auto* const axes = std::get_if<ArrayAxes>(&reading);
  const Unread* const unread = axes == nullptr ? &std::get<Unread>(reading) : axes->doubt ? &*axes->doubt : nullptr;
  if (unread == nullptr) return options_.axes = axes->letters;
  if (const auto* const question = std::get_if<AmbiguousInput>(unread))
    throw Error(Failure::data, item.name + ' ' + question->message, question->answers);
  throw unfit(item.name,
              fmt::format("has the shape {}, which is not that of images; if it is, add --axes", shape_text(shape)));
}

/// Returns the one item of encoded bytes, and makes an array the one that is being read.
std::optional<Item> MemoryFeed::open(const MemoryItem& item) {
  if (!item.array) {
    if (item.mask) throw unfit(item.name, "is an encoded image, which takes no mask");
    if (item.is_file) return std::nullopt;
    auto bytes = std::make_shared<MemorySource>(item.encoded);
    if (!begins_as_container(item.encoded)) return Item{id_of(item.name), image_unit(std::move(bytes), "")};
    return Item{UnitId::of_source(item.name, next_item_ - 1), memory_file(std::move(bytes)), Claim::container};
  }
  const Shape& shape = item.array->shape;
  if (shape.size() > 2 && shape.front() == 0) return std::nullopt;  // An empty batch.
  if (product_of(shape) == 0) throw unfit(item.name, "is empty: its shape is " + shape_text(shape));
  arrays_ = std::make_unique<Arrays>(Arrays{{*item.array, letters_of(item), item.name}});
  if (item.mask) arrays_->mask = mask_for(arrays_->images.axes(), *item.mask, item.name);
  return std::nullopt;
}

std::optional<Item> MemoryFeed::next() {
  while (!arrays_ || arrays_->next == arrays_->images.axes().size("N")) {
    arrays_.reset();
    if (next_item_ == items_.size()) return std::nullopt;
    if (auto item = open(items_[next_item_++])) return item;
  }
  const std::string& name = items_[next_item_ - 1].name;
  const uint64_t index = arrays_->next++;
  const bool is_batch = arrays_->images.axes().letters.find('N') != std::string::npos;
  UnitId id = id_of(is_batch ? fmt::format("image {} of {}", index, name) : name);
  if (arrays_->mask) {
    const std::lock_guard lock(mutex_);
    masks_[{id.source, id.path}] = arrays_->mask->unit(index);
  }
  return Item{std::move(id), arrays_->images.unit(index)};
}

MaskSource::Found MemoryFeed::load(const UnitId& image, PixelSink& sink) {
  const std::pair key(image.source, image.path);
  std::unique_lock lock(mutex_);
  const auto mask = masks_.find(key);
  if (mask == masks_.end()) return {};
  lock.unlock();
  return {decode_mask(*mask->second, {}, sink).mask};
}

std::shared_ptr<const Tree> tree_of_files(std::span<const MemoryItem> items) {
  auto tree = std::make_shared<FileIndex>();
  for (const MemoryItem& item : items) {
    if (item.is_file)
      tree->add(normal_path(item.name),
                [bytes = item.encoded] { return memory_file(std::make_shared<MemorySource>(bytes)); });
  }
  return tree;
}

}  // namespace pixstat::inline scanning
