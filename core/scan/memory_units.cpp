#include "core/scan/memory_units.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/conventions/conditions.hpp"
#include "core/conventions/dimensions.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/tables/row_filter.hpp"
#include "core/fs/file_index.hpp"
#include "core/scan/memory_arrays.hpp"

namespace pixstat::inline scanning {
namespace {

const std::string& cell_of(const MemoryItem& item, const std::string& column) {
  if (const auto found = item.columns.find(column); found != item.columns.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& [name, cell] : item.columns) names.push_back(name);
  const std::string others = names.empty() ? "it is not a dict with numbers or text" : "it has " + base::list_of(names);
  throw Error(Failure::usage, printable(fmt::format("{} has no column '{}'; {}", item.name, column, others)));
}

/// A condition is about a column of the item's row, or else about a coordinate.
std::optional<std::vector<std::string>> conditions_on_coordinates(const MemoryItem& item, const ReadOptions& options) {
  std::vector<std::string> left;
  for (const std::string& text : options.where) {
    const Condition condition(text);
    if ((item.is_dataset || item.blocks.size() > 1) && !item.columns.contains(condition.name())) {
      left.push_back(text);
    } else if (!condition.holds_for_text(cell_of(item, condition.name()))) {
      return std::nullopt;
    }
  }
  return left;
}

/// As PyTorch's loaders give them. A file of this shape may as well hold thin volumes.
bool is_batch_with_colors_first(const Shape& shape) {
  constexpr uint64_t max_colors = 4;
  return shape.size() == 4 && shape[1] <= max_colors && std::min(shape[2], shape[3]) > max_colors;
}

/// Only the batch's axis may be empty.
bool is_empty_batch(const MemoryItem& item, const Shape& shape) {
  if (shape.size() > 2 && shape.front() == 0) return true;
  if (product_of(shape) == 0) throw unfit(item.name, "is empty: its shape is " + shape_text(shape));
  return false;
}

}  // namespace

/// Keeps a mask, and the blocks that it has read, only for as long as its image.
class MemoryFeed::MaskedUnit final : public Unit {
 public:
  MaskedUnit(MemoryFeed& feed, const UnitId& id, std::unique_ptr<Unit> image, std::unique_ptr<Unit> mask)
      : feed_(feed), key_(id.source, id.path), image_(std::move(image)), mask_(std::move(mask)) {
    const std::lock_guard lock(feed_.mutex_);
    feed_.held_masks_[key_] = mask_.get();
  }

  ~MaskedUnit() override {
    const std::lock_guard lock(feed_.mutex_);
    feed_.held_masks_.erase(key_);
  }

  Fingerprint decode(UnitSink& sink) override { return image_->decode(sink); }
  size_t held_bytes() const override { return image_->held_bytes() + mask_->held_bytes(); }

 private:
  MemoryFeed& feed_;
  std::pair<size_t, std::string> key_;
  std::unique_ptr<Unit> image_;
  std::unique_ptr<Unit> mask_;
};

std::string MemoryFeed::letters_of(const MemoryItem& item, const Shape& shape) {
  if (item.is_picture) return shape.size() == 2 ? "HW" : "HWC";
  if (axes_.empty() && shape.size() == 2) return axes_ = "HW";
  if (axes_.empty() && is_batch_with_colors_first(shape)) return axes_ = "NCHW";
  if (!axes_.empty()) {
    if (axes_.size() == shape.size()) return axes_;
    throw unfit(item.name, fmt::format("has the shape {}, which does not fit the axes {}", shape_text(shape), axes_));
  }
  const AxesOrUnread reading = decide_axes({shape}, options_);
  const auto* const axes = std::get_if<ArrayAxes>(&reading);
  const Unread* const unread = axes == nullptr ? &std::get<Unread>(reading) : axes->doubt ? &*axes->doubt : nullptr;
  if (unread == nullptr) return axes_ = axes->letters;
  if (const auto* const question = std::get_if<AmbiguousInput>(unread))
    throw Error(Failure::data, item.name + ' ' + question->message, question->answers);
  throw unfit(item.name, fmt::format("has the shape {}, which is not that of images; if it is, set the option axes",
                                     shape_text(shape)));
}

/// Returns the one item of encoded bytes, and makes an array the one that is being read.
std::optional<Item> MemoryFeed::open(const MemoryItem& item) {
  if (item.is_encoded() && item.has_mask()) throw unfit(item.name, "is an encoded image, which takes no mask");
  if (item.is_file) return std::nullopt;
  if (item.is_encoded() && begins_as_container(item.encoded)) {
    return Item{UnitId::of_source(item.name, next_item_ - 1), memory_file(std::make_shared<MemorySource>(item.encoded)),
                Claim::container};
  }
  const auto conditions = conditions_on_coordinates(item, options_);
  if (!conditions) return std::nullopt;
  if (!options_.group_column.empty()) {
    const std::string& group = cell_of(item, options_.group_column);
    row_facts_ = std::make_shared<UnitFacts>(UnitFacts{.group = group.empty() ? std::string(null_cell_name) : group});
  }
  if (item.is_encoded()) return item_of({"", image_unit(std::make_shared<MemorySource>(item.encoded), "")}, item);

  if (!item.array) {
    open_blocks(item, *conditions);
  } else if (!is_empty_batch(item, item.array->shape)) {
    const ArrayAxes axes{item.array->shape, letters_of(item, item.array->shape)};
    images_ = open_view(*item.array, axes.letters, item.name);
    if (item.has_mask()) masks_ = open_masks(item, axes);
  }
  return std::nullopt;
}

void MemoryFeed::open_blocks(const MemoryItem& item, const std::vector<std::string>& conditions) {
  std::vector<ChunkedArray> arrays;
  std::ranges::transform(item.blocks, std::back_inserter(arrays), as_chunked);
  reading_ = options_;
  reading_.where = conditions;
  std::optional<ArrayAxes> axes;
  if (!item.is_dataset) {
    const ChunkedArray& array = arrays.front();
    if (is_empty_batch(item, array.shape)) return;
    std::string letters = letters_of_dimensions(array.dimensions);
    if (letters.empty() || !reading_.axes.empty()) reading_.axes = letters = letters_of(item, array.shape);
    const bool may_have_levels = letters.find_first_not_of("NTZCHW") != std::string::npos;
    if (!may_have_levels && conditions.empty()) axes = {array.shape, letters};
    reading_.keys = array.name.empty() ? std::vector<std::string>() : std::vector{array.name};
  }
  images_ = open_chunked_arrays(ArrayList::of(std::move(arrays)), "", reading_);
  if (item.has_mask()) masks_ = axes ? open_masks(item, *axes) : open_common_mask(item);
}

UnitId MemoryFeed::id_of(const Entry& entry, const MemoryItem& item) const {
  const bool is_plain = !item.is_dataset && (!entry.facts || entry.facts->is_alone);
  if (is_plain) {
    const std::string_view index = name_in(entry.name);
    return id_of(is_number(index) ? fmt::format("image {} of {}", index, item.name) : item.name);
  }
  UnitId id = UnitId{.path = item.name, .source = next_item_ - 1}.member(entry.name);
  auto facts = std::make_shared<UnitFacts>(entry.facts ? *entry.facts : UnitFacts());
  if (row_facts_) facts->group = row_facts_->group;
  id.facts = std::move(facts);
  return id;
}

Item MemoryFeed::item_of(Entry entry, const MemoryItem& item) {
  UnitId id = id_of(entry, item);
  if (auto* const unread = std::get_if<Unread>(&entry.content)) {
    if (const auto* const question = std::get_if<AmbiguousInput>(unread))
      throw Error(Failure::data, id.path + ' ' + question->message, question->answers);
    return {std::move(id), std::move(*unread)};
  }
  auto unit = std::get<std::unique_ptr<Unit>>(std::move(entry.content));
  if (masks_) {
    Entry mask = masks_->next().value();
    if (const auto* const failed = std::get_if<Failed>(std::get_if<Unread>(&mask.content)))
      throw Error(Failure::data, fmt::format("the mask of {}: {}", item.name, failed->message));
    unit = std::make_unique<MaskedUnit>(*this, id, std::move(unit),
                                        std::get<std::unique_ptr<Unit>>(std::move(mask.content)));
  }
  return {.id = std::move(id), .content = std::move(unit), .meets_conditions = true};
}

std::optional<Item> MemoryFeed::next() {
  for (;;) {
    if (auto entry = images_ ? images_->next() : std::nullopt)
      return item_of(std::move(*entry), items_[next_item_ - 1]);
    images_.reset();
    masks_.reset();
    if (next_item_ == items_.size()) return std::nullopt;
    if (auto item = open(items_[next_item_++])) return item;
  }
}

MaskSource::Found MemoryFeed::load(const UnitId& image, PixelSink& sink) {
  std::unique_lock lock(mutex_);
  const auto found = held_masks_.find({image.source, image.path});
  if (found == held_masks_.end()) return {};
  Unit& mask = *found->second;
  lock.unlock();
  return {decode_mask(mask, {}, sink).mask};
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
