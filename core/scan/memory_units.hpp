#pragma once

#include "core/formats/arrays/axes.hpp"
#include "core/scan/accumulator.hpp"

namespace pixstat::inline scanning {

struct MemoryUnit {
  std::string name;
  std::unique_ptr<Unit> pixels;
  /// Null if every pixel counts.
  std::unique_ptr<Unit> mask;
  bool is_encoded = false;
  bool is_picture = false;
};

/// Splits items into units, which refer to the items' memory.
class MemoryReader {
 public:
  explicit MemoryReader(ReadOptions options) : options_(std::move(options)) {}

  /// Throws Error, which names the item.
  void read(const MemoryItem& item, const std::function<void(MemoryUnit)>& take);

 private:
  std::string letters_of(const MemoryItem& item);

  /// Its axes are set by the first array that shows them, since a short last batch may not.
  ReadOptions options_;
};

}  // namespace pixstat::inline scanning
