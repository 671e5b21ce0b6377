#pragma once

#include <functional>

#include "core/fs/byte_source.hpp"
#include "core/release/graph_front.hpp"

namespace pixstat::inline release {

/// A tensor, or a list of numbers, whose values are read only on demand.
struct LazyTensor {
  std::vector<uint64_t> shape;
  /// Empty if they are too many for channels, or of a type that cannot be read. Throws BadFile.
  std::function<Numbers()> read = [] { return Numbers(); };
  /// Of its elements, as in TensorLayout. Empty for a list.
  std::string type;

  uint64_t count() const { return capped_count(shape); }
};

/// How a tensor lies in its storage.
struct TensorLayout {
  /// NumPy's name for it, or "bfloat16".
  std::string type;
  std::vector<uint64_t> shape;
  /// In elements. Without strides, it is in C order.
  std::vector<uint64_t> strides;
  uint64_t offset = 0;
};

/// `open` gives the storage, when the values are read.
LazyTensor lazy_tensor(TensorLayout layout, std::function<SharedBytes()> open);
LazyTensor lazy_tensor(Numbers values, std::vector<uint64_t> shape);

}  // namespace pixstat::inline release
