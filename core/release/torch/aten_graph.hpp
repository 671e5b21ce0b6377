#pragma once

#include <map>

#include "core/release/torch/tensor.hpp"

namespace pixstat::inline release {

/// Builds a Graph from calls of PyTorch's operators. Values go by name, and an empty name is None.
class AtenGraph {
 public:
  /// `type` is that of its elements, or empty. Throws BadFile for a name that no input can have.
  void add_input(const std::string& name, InputShape shape, std::string_view type);
  /// Each returns the name of its value.
  std::string add_constant(LazyTensor tensor);
  std::string add_numbers(const Numbers& numbers);
  /// `operation` is the operator's plain name, such as "sub_". Any that is unknown hides what it does.
  std::string call(std::string_view operation, std::vector<std::string> arguments, bool may_not_run = false);

  /// None unless it is a constant.
  std::optional<Numbers> numbers_at(const std::string& name) const;
  size_t size() const { return graph_.nodes.size() + constants_.size(); }
  /// Whether each input may have reached a learned layer by now, so that the rest does not matter.
  bool is_past_front() const { return (graph_.inputs.size() == 1 && has_learned_layer_) || size() > max_values; }

  /// `rank` is for inputs without a shape. Throws BadFile.
  Builtin front(const std::string& where, size_t rank) const;

 private:
  static constexpr size_t max_values = 100'000;

  std::string latest(const std::string& name);
  bool is_whole_slice(const std::vector<std::string>& arguments) const;

  Graph graph_{.expects_scaled_floats = true};
  std::map<std::string, LazyTensor> constants_;
  /// What an operator that works in place has made of a value.
  std::map<std::string, std::string> replaced_;
  bool has_learned_layer_ = false;
};

}  // namespace pixstat::inline release
