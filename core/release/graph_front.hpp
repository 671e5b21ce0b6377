#pragma once

#include <functional>

#include "core/release/builtin.hpp"

namespace pixstat::inline release {

/// A model's graph, as far as its first steps need it. Operations have their ONNX names.
struct Graph {
  struct Node {
    std::string operation;
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    /// Transpose's order or Unsqueeze's axes, where they are not an input.
    Numbers axes;
    double epsilon = 1e-5;
    /// The node lies in a branch or a loop.
    bool may_not_run = false;
  };
  struct Input {
    std::string name;
    InputShape shape;
    Takes takes = Takes::floats;
    /// `bake` has put its steps behind it, and so knew that it takes images, and in which layout.
    bool is_ours = false;
  };
  struct Tensor {
    std::vector<uint64_t> shape;
    /// Empty if they are too many for channels, or cannot be read.
    Numbers values;
  };

  /// In the order in which they run.
  std::vector<Node> nodes;
  std::vector<Input> inputs;
  std::set<std::string> constants;
  /// PyTorch's users feed floats of 0 to 1. Only a graph that divides them first is taken to want more.
  bool expects_scaled_floats = false;
  /// Takes one of `constants`. Throws BadFile.
  std::function<Tensor(const std::string& name)> read;
};

/// None stands for 64-bit integers, which no image has.
using ElementType = std::optional<SampleType>;
size_t element_bytes(ElementType type);
/// The number of a tensor's elements, which stops just above the most channels that there may be.
uint64_t capped_count(const std::vector<uint64_t>& shape);

/// The values of an array of little-endian samples. Empty unless the bytes are exactly `count` of them.
Numbers numbers_of(std::string_view bytes, ElementType type, uint64_t count);

/// Follows each image input up to the first learned layer, and states what the steps on the way do together. Throws
/// BadFile.
Builtin front_of(const Graph& graph, const std::string& where);

}  // namespace pixstat::inline release
