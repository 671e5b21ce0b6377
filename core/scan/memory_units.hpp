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
  /// The axes in `options` are set by the first array that shows them, since a short last batch may not. Both must
  /// outlive it.
  MemoryFeed(std::span<const MemoryItem> items, ReadOptions& options);
  ~MemoryFeed() override;

  std::optional<Item> next() override;

  std::optional<std::string> version(const UnitId& /*image*/) override { return std::nullopt; }
  Found load(const UnitId& image, PixelSink& sink) override;

 private:
  struct Arrays;

  std::string letters_of(const MemoryItem& item);
  std::optional<Item> open(const MemoryItem& item);
  /// An item's name is no path, so it says nothing of a series.
  UnitId id_of(std::string name) const { return {std::move(name), SIZE_MAX, next_item_ - 1}; }

  std::span<const MemoryItem> items_;
  ReadOptions& options_;
  size_t next_item_ = 0;
  /// Of the item that is being read.
  std::unique_ptr<Arrays> arrays_;
  std::mutex mutex_;
  std::map<std::pair<size_t, std::string>, std::unique_ptr<Unit>> masks_;
};

/// The items that are files, as a tree.
std::shared_ptr<const Tree> tree_of_files(std::span<const MemoryItem> items);

}  // namespace pixstat::inline scanning
