#pragma once

#include <map>
#include <mutex>

#include "core/dataset/item.hpp"
#include "core/scan/accumulator.hpp"
#include "core/scan/mask_source.hpp"

namespace pixstat::inline scanning {

/// The units of one call's items, which refer to the items' memory. An id's source is the number of its item. It is
/// also the source of their masks. Errors name the item.
class MemoryFeed final : public Feed, public MaskSource {
 public:
  /// `axes` are set by the first array whose shape shows them, since a short last batch may not. All three must outlive
  /// it, and it must outlive its items.
  MemoryFeed(std::span<const MemoryItem> items, const ReadOptions& options, std::string& axes)
      : items_(items), options_(options), axes_(axes) {}

  std::optional<Item> next() override;

  std::optional<std::string> version(const UnitId& /*image*/) override { return std::nullopt; }
  Found load(const UnitId& image, PixelSink& sink) override;

 private:
  class MaskedUnit;

  std::string letters_of(const MemoryItem& item, const std::vector<uint64_t>& shape);
  std::optional<Item> open(const MemoryItem& item);
  void open_blocks(const MemoryItem& item, const std::vector<std::string>& conditions);
  Item item_of(Entry entry, const MemoryItem& item);
  /// The variables of an item have paths, as those of a file do.
  UnitId id_of(const Entry& entry, const MemoryItem& item) const;
  /// An item's name is no path, so it says nothing of a series.
  UnitId id_of(std::string name) const {
    return {.path = std::move(name), .within_at = SIZE_MAX, .source = next_item_ - 1, .facts = row_facts_};
  }

  std::span<const MemoryItem> items_;
  const ReadOptions& options_;
  std::string& axes_;
  size_t next_item_ = 0;
  /// These are of the item that is being read.
  std::shared_ptr<const UnitFacts> row_facts_;
  ReadOptions reading_;
  std::unique_ptr<Reader> images_;
  std::unique_ptr<Reader> masks_;
  std::mutex mutex_;
  /// Those of the units that are still on their way.
  std::map<std::pair<size_t, std::string>, Unit*> held_masks_;
};

/// The items that are files, as a tree.
std::shared_ptr<const Tree> tree_of_files(std::span<const MemoryItem> items);

}  // namespace pixstat::inline scanning
