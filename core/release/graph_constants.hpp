#pragma once

#include <algorithm>
#include <map>

#include "core/release/graph_front.hpp"

namespace pixstat::inline release {

inline bool is_step(const Graph::Node& node, std::initializer_list<std::string_view> operations) {
  return std::ranges::count(operations, node.operation) > 0;
}

/// The values of a graph that do not depend on any input. The graph must outlive it.
class GraphConstants {
 public:
  explicit GraphConstants(const Graph& graph);

  bool has(const std::string& name) const { return graph_.constants.contains(name) || makers_.contains(name); }
  /// Without values if it is no constant, or cannot be worked out. Throws BadFile.
  Graph::Tensor read(const std::string& name, int depth = 0) const;

 private:
  const Graph& graph_;
  std::map<std::string, const Graph::Node*> makers_;
};

}  // namespace pixstat::inline release
