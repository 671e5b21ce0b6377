#include "core/release/graph_constants.hpp"

namespace pixstat::inline release {
namespace {

/// Empty unless they have one shape, or one is a single number.
Graph::Tensor combined(std::string_view operation, const Graph::Tensor& a, const Graph::Tensor& b) {
  if (a.values.empty() || b.values.empty()) return {};
  if (a.values.size() > 1 && b.values.size() > 1 && (a.shape != b.shape || a.values.size() != b.values.size()))
    return {};
  Graph::Tensor result = a.values.size() >= b.values.size() ? a : b;
  for (size_t i = 0; i < result.values.size(); ++i) {
    const double x = a.values[i % a.values.size()];
    const double y = b.values[i % b.values.size()];
    if (operation == "Sub" || operation == "Add") {
      result.values[i] = operation == "Add" ? x + y : x - y;
    } else {
      result.values[i] = operation == "Mul" ? x * y : x / y;
    }
  }
  return result;
}

Graph::Tensor gathered(const Graph::Tensor& tensor, const Numbers& indices) {
  const bool picks_one = tensor.shape.size() == 1 && indices.size() == 1 && indices[0] >= 0 &&
                         indices[0] < static_cast<double>(tensor.values.size());
  return picks_one ? Graph::Tensor{{}, {tensor.values[static_cast<size_t>(indices[0])]}} : Graph::Tensor();
}

Graph::Tensor unsqueezed(Graph::Tensor tensor, const Numbers& new_axes) {
  const auto rank = static_cast<double>(tensor.shape.size() + new_axes.size());
  std::set<double> axes;
  for (const double axis : new_axes) axes.insert(axis < 0 ? axis + rank : axis);
  for (const double axis : axes) {
    if (!(axis >= 0 && axis <= static_cast<double>(tensor.shape.size()))) return {};
    tensor.shape.insert(tensor.shape.begin() + static_cast<ptrdiff_t>(axis), 1);
  }
  return tensor;
}

}  // namespace

GraphConstants::GraphConstants(const Graph& graph) : graph_(graph) {
  const auto is_known = [&](const std::string& name) { return name.empty() || has(name); };
  for (const Graph::Node& node : graph.nodes) {
    if (node.inputs.empty()) continue;
    // A constant may be given the shape of an input.
    if (node.operation == "Reshape" ? !has(node.inputs.front()) : !std::ranges::all_of(node.inputs, is_known)) continue;
    for (const std::string& output : node.outputs) makers_.emplace(output, &node);
  }
}

Graph::Tensor GraphConstants::read(const std::string& name, int depth) const {
  if (graph_.constants.contains(name)) return graph_.read(name);
  if (!makers_.contains(name) || depth > 8) return {};
  const Graph::Node& node = *makers_.at(name);
  if (is_step(node, {"Sub", "Div", "Mul", "Add"}) && node.inputs.size() == 2)
    return combined(node.operation, read(node.inputs[0], depth + 2), read(node.inputs[1], depth + 2));
  if (!is_step(node, {"Cast", "Identity", "Reshape", "Unsqueeze", "Gather"})) return {};
  Graph::Tensor tensor = read(node.inputs.front(), depth + 1);
  const Numbers sizes = node.inputs.size() > 1 ? read(node.inputs[1], depth + 1).values : node.axes;
  if (node.operation == "Gather") return gathered(tensor, sizes);
  if (node.operation == "Unsqueeze") return unsqueezed(std::move(tensor), sizes);
  if (node.operation == "Reshape") {
    tensor.shape.clear();
    for (const double size : sizes) tensor.shape.push_back(size == 1 ? 1 : tensor.values.size());
  }
  return tensor;
}

}  // namespace pixstat::inline release
