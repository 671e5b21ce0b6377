#include "core/release/graph_front.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/image/kind.hpp"
#include "core/release/graph_constants.hpp"

namespace pixstat::inline release {
namespace {

using Node = Graph::Node;
using Tensor = Graph::Tensor;

bool is_arithmetic(const Node& node) {
  return is_step(node, {"Sub", "Div", "Mul", "Add", "BatchNormalization"});
}

/// The steps from one input, as long as they come to x * factor + offset for each channel.
class Front {
 public:
  Front(const Graph& graph, const GraphConstants& constants, const Graph::Input& input)
      : graph_(graph),
        constants_(constants),
        input_(input),
        value_(input.name),
        shape_(input.shape),
        input_axes_(shape_.size()) {
    std::iota(input_axes_.begin(), input_axes_.end(), 0);
    for (size_t steps = 0; steps < max_steps; ++steps) {
      const std::vector<const Node*> readers = readers_of(value_);
      if (readers.size() != 1 || readers.front()->outputs.empty() || !follow(*readers.front())) break;
      value_ = readers.front()->outputs.front();
    }
  }

  /// Returns whether it changes the values.
  bool add_to(Builtin& found, const std::string& where) const {
    const auto is_usable = [](double factor) { return std::isnormal(factor) && factor > 0; };
    if (has_further_arithmetic() || !std::ranges::all_of(factor_, is_usable)) {
      found.doubts.push_back({Mistake::unknown, where + " does arithmetic on its input that pixstat cannot follow"});
      return true;
    }
    if (only_rescales()) return factor_.front() != 1;
    if (axis_ && (mixes_axes_ || !is_channel_axis(*axis_))) {
      found.doubts.push_back(wrong_axis(where, *axis_));
      return true;
    }
    Statement statement{
        .where = where, .by = AppliedBy::model, .takes = input_.takes, .clip = clip_, .input = input_.name};
    for (size_t i = 0; i < factor_.size(); ++i) {
      statement.mean.push_back(0 - offset_[i] / factor_[i]);
      statement.std.push_back(1 / factor_[i]);
    }
    // A graph does not say whether its floats are to be 0 to 1 or 0 to 255, but its numbers do.
    const bool looks_stored =
        are_stored_units(statement.mean, statement.std) && (divides_first_ || !graph_.expects_scaled_floats);
    if (input_.takes == Takes::bytes || input_.takes == Takes::integers || input_.is_ours || looks_stored)
      statement.scale = 1;
    statement.layout = describe_layout();
    found.statements.push_back(std::move(statement));
    return true;
  }

  /// Those that the first convolutions take.
  std::set<size_t> convolved_channels() const {
    std::set<size_t> channels;
    for (const Node* const node : readers_of(value_)) {
      if (node->operation != "Conv" || node->inputs.size() < 2 || shape_.size() < 4) continue;
      const InputShape weights = constants_.read(node->inputs[1]).shape;
      // The weights of a convolution in groups have fewer channels than its input.
      if (shape_[1] > 0 || weights.size() >= 4) channels.insert(shape_[1] > 0 ? shape_[1] : weights[1]);
    }
    return channels;
  }

  bool reaches_weights() const {
    const std::vector<const Node*> readers = readers_of(value_);
    const auto is_learned = [](const Node* node) { return is_step(*node, {"Conv", "Gemm"}); };
    return !readers.empty() && std::ranges::all_of(readers, is_learned);
  }

 private:
  static constexpr size_t max_steps = 64;

  std::vector<const Node*> readers_of(const std::string& value) const {
    std::vector<const Node*> readers;
    for (const Node& node : graph_.nodes) {
      if (std::ranges::count(node.inputs, value) > 0 && !is_step(node, {"Shape", "Size"})) readers.push_back(&node);
    }
    return readers;
  }

  bool follow(const Node& node) {
    if (node.may_not_run) return false;
    if (is_step(node, {"Cast", "Identity", "Resize"})) return node.inputs.front() == value_;
    if (node.operation == "Transpose")
      return transpose(node.inputs.size() > 1 ? constants_.read(node.inputs[1]).values : node.axes);
    if (node.operation == "BatchNormalization") return follow_batch_norm(node);
    if (node.operation == "Clip") return follow_clip(node);
    if (!is_arithmetic(node) || node.inputs.size() != 2) return false;
    const bool is_first = node.inputs[0] == value_;
    const Tensor operand = constants_.read(node.inputs[is_first ? 1 : 0]);
    if ((!is_first && is_step(node, {"Sub", "Div"})) || !take_axis(operand)) return false;
    apply(operand.values, [&](double number, double& factor, double& offset) {
      if (is_step(node, {"Sub", "Add"})) offset += node.operation == "Add" ? number : -number;
      const double scale = node.operation == "Mul" ? number : node.operation == "Div" ? 1 / number : 1;
      factor *= scale;
      offset *= scale;
    });
    divides_first_ = divides_first_ || (only_rescales() && factor_.front() < 1);
    return true;
  }

  std::string describe_layout() const {
    if (std::ranges::any_of(input_.shape, [](uint64_t size) { return size > 0; }))
      return "in the shape " + input_shape_text(input_.shape);
    return axis_ && input_axes_.at(*axis_) == shape_.size() - 1 ? "with channels last" : "";
  }

  bool only_rescales() const { return !axis_ && offset_.front() == 0; }

  bool follow_clip(const Node& node) {
    if (node.inputs.size() != 3 || !only_rescales() || clip_) return false;
    const Numbers low = constants_.read(node.inputs[1]).values;
    const Numbers high = constants_.read(node.inputs[2]).values;
    if (low.size() != 1 || high.size() != 1) return false;
    clip_ = {low.front() / factor_.front(), high.front() / factor_.front()};
    return true;
  }

  bool follow_batch_norm(const Node& node) {
    if (node.inputs.size() != 5 || shape_.size() < 2) return false;
    std::array<Numbers, 4> parts;
    for (size_t i = 0; i < parts.size(); ++i) parts.at(i) = constants_.read(node.inputs[i + 1]).values;
    auto& [weight, bias, mean, variance] = parts;
    if (node.inputs[1].empty()) weight.assign(mean.size(), 1);
    if (node.inputs[2].empty()) bias.assign(mean.size(), 0);
    Tensor channels{std::vector<uint64_t>(shape_.size() - 1, 1), mean};
    channels.shape.front() = mean.size();
    const auto fits = [&](const Numbers& part) { return part.size() == channels.values.size(); };
    if (!std::ranges::all_of(parts, fits) || !take_axis(channels)) return false;
    Numbers scales;
    for (size_t i = 0; i < mean.size(); ++i) scales.push_back(weight[i] / std::sqrt(variance[i] + node.epsilon));
    apply(mean, [](double number, double& /*factor*/, double& offset) { offset -= number; });
    apply(scales, [](double number, double& factor, double& offset) { factor *= number, offset *= number; });
    apply(bias, [](double number, double& /*factor*/, double& offset) { offset += number; });
    return true;
  }

  /// False unless the operand is one number, or varies along one axis.
  bool take_axis(const Tensor& operand) {
    if (operand.values.size() == 1) return true;
    const auto long_axis = std::ranges::find(operand.shape, operand.values.size());
    const auto from_end = static_cast<size_t>(operand.shape.end() - long_axis);
    if (operand.values.empty() || from_end == 0 || from_end > shape_.size()) return false;
    if (factor_.size() > 1 && factor_.size() != operand.values.size()) return false;
    const size_t axis = shape_.size() - from_end;
    mixes_axes_ = mixes_axes_ || axis_.value_or(axis) != axis;
    axis_ = std::max(axis_.value_or(axis), axis);
    factor_.resize(operand.values.size(), double{factor_.front()});
    offset_.resize(operand.values.size(), double{offset_.front()});
    return true;
  }

  template <class Step>
  void apply(const Numbers& numbers, Step step) {
    for (size_t i = 0; i < factor_.size(); ++i) step(numbers[i % numbers.size()], factor_[i], offset_[i]);
  }

  bool transpose(const Numbers& order) {
    const auto is_axis = [&](double axis) { return axis >= 0 && axis < static_cast<double>(shape_.size()); };
    if (order.size() != shape_.size() || !std::ranges::all_of(order, is_axis)) return false;
    if (std::set(order.begin(), order.end()).size() != order.size()) return false;
    for (InputShape* const axes : {&shape_, &input_axes_}) {
      InputShape turned;
      for (const double axis : order) turned.push_back((*axes)[static_cast<size_t>(axis)]);
      *axes = std::move(turned);
    }
    if (axis_) axis_ = std::ranges::find(order, static_cast<double>(*axis_)) - order.begin();
    return true;
  }

  bool is_channel_axis(size_t axis) const {
    const auto is_convolution = [](const Node* node) { return node->operation == "Conv"; };
    if (std::ranges::any_of(readers_of(value_), is_convolution)) return axis == 1;
    return may_hold_channels(shape_, axis, input_.is_ours ? axis : shape_.size() == 3 ? 0 : 1);
  }

  /// Whether a constant is applied to the pixels on any way from here to the learned layers.
  bool has_further_arithmetic() const {
    std::set<std::string> pixels{value_};
    for (const Node& node : graph_.nodes) {
      const auto is_pixels = [&](const std::string& name) { return pixels.contains(name); };
      const auto is_constant = [&](const std::string& name) { return constants_.has(name); };
      if (std::ranges::none_of(node.inputs, is_pixels)) continue;
      if (const auto operand = std::ranges::find_if(node.inputs, is_constant);
          is_arithmetic(node) && operand != node.inputs.end()) {
        // A factor or a term for each pixel is a weight.
        const auto shape = constants_.read(*operand).shape;
        const auto long_axes = std::ranges::count_if(shape, [](uint64_t size) { return size > 1; });
        if (long_axes < 2 || !is_step(node, {"Mul", "Add"})) return true;
      } else if (is_step(node, {"Cast", "Identity", "Resize", "Transpose", "Reshape", "Flatten", "Squeeze", "Unsqueeze",
                                "Split", "Slice", "Gather", "Concat", "Pad", "Clip", "Round", "If"})) {
        pixels.insert(node.outputs.begin(), node.outputs.end());
      }
    }
    return false;
  }

  const Graph& graph_;
  const GraphConstants& constants_;
  const Graph::Input& input_;
  std::string value_;
  InputShape shape_;
  /// For each axis of `value_`, the input's own.
  InputShape input_axes_;
  Numbers factor_{1};
  Numbers offset_{0};
  /// Of `value_`, along which the numbers differ.
  std::optional<size_t> axis_;
  bool mixes_axes_ = false;
  bool divides_first_ = false;
  std::optional<ClipRange> clip_;
};

/// 0 unless one of the axes that may hold them is short.
size_t channels_in(const InputShape& shape) {
  constexpr uint64_t most = 32;
  const auto short_or_none = [](uint64_t size) { return size > 0 && size <= most ? size : most + 1; };
  const uint64_t first = short_or_none(shape[shape.size() == 3 ? 0 : 1]);
  const uint64_t last = short_or_none(shape.back());
  const uint64_t size = first <= 4 ? first : std::min(first, last);
  return size <= most ? size : 0;
}

bool takes_images(const Graph::Input& input, bool is_alone) {
  const InputShape& shape = input.shape;
  if (input.is_ours) return true;
  if (shape.size() < (is_alone ? 3 : 4) || shape.size() > 5) return false;
  if (is_alone) return true;
  const std::string name = lower_case(input.name);
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
  };
  return !has({"mask", "past", "cache", "state", "hidden", "embed", "feat", "latent", "noise", "point", "grid"}) &&
         (channels_in(shape) > 0 || has({"pixel", "image", "img", "rgb"}));
}

}  // namespace

size_t element_bytes(ElementType type) {
  return type ? bytes_of(*type) : sizeof(int64_t);
}

uint64_t capped_count(const std::vector<uint64_t>& shape) {
  uint64_t count = 1;
  for (const uint64_t size : shape) count = std::min(count * std::min(size, limits::bands + 1), limits::bands + 1);
  return count;
}

Numbers numbers_of(std::string_view bytes, ElementType type, uint64_t count) {
  const auto read = [&]<class T>(T value) {
    Numbers numbers;
    for (size_t at = 0; at < bytes.size() && bytes.size() == count * sizeof(T); at += sizeof(T)) {
      std::memcpy(&value, &bytes[at], sizeof(T));
      numbers.push_back(static_cast<double>(value));
    }
    return numbers;
  };
  return type ? with_sample_type(*type, read) : read(int64_t{});
}

Builtin front_of(const Graph& graph, const std::string& where) {
  const GraphConstants constants(graph);
  Builtin found{.is_followed = true};
  for (const Graph::Input& input : graph.inputs) {
    if (!takes_images(input, graph.inputs.size() == 1) || found.inputs.size() == 16) continue;
    const Front front(graph, constants, input);
    const bool changes_values = front.add_to(found, where);
    found.inputs.push_back({input.name, input.shape.size() < 3 ? 0 : channels_in(input.shape), changes_values,
                            input.is_ours, input.takes});
    found.changes_values = found.changes_values || changes_values || input.is_ours;
    found.is_followed = found.is_followed && front.reaches_weights();
    found.first_channels.merge(front.convolved_channels());
  }
  found.is_followed = found.is_followed && !found.inputs.empty();
  for (ModelInput& input : found.inputs) input.has_others = found.inputs.size() > 1;
  for (Statement& statement : found.statements) {
    if (found.inputs.size() == 1) statement.input.clear();
  }
  return found;
}

}  // namespace pixstat::inline release
