#include "core/release/torch/aten_graph.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/text.hpp"
#include "core/export/bad_file.hpp"

namespace pixstat::inline release {
namespace {

struct AtenOperator {
  std::string_view onnx_name;
  /// How many of its arguments are ONNX's inputs. 0 is all.
  size_t inputs;
  std::string_view names;
};

constexpr std::array<AtenOperator, 20> aten_operators{{
    {"Cast", 1, "to _to_copy type type_as float half double"},
    {"Identity", 1, "clone detach contiguous alias lift_fresh_copy tensor as_tensor dropout"},
    {"Sub", 0, "sub subtract"},
    {"Add", 0, "add"},
    {"Mul", 0, "mul multiply"},
    {"Div", 0, "div divide true_divide"},
    {"Clip", 3, "clamp clip"},
    {"Transpose", 2, "permute"},
    {"Reshape", 2, "view reshape _unsafe_view"},
    {"Unsqueeze", 2, "unsqueeze"},
    {"Gather", 0, "select index index_select flip"},
    {"Slice", 0, "slice narrow split chunk unbind"},
    {"Concat", 0, "cat concat stack"},
    {"Pad", 0, "pad constant_pad_nd squeeze flatten transpose expand repeat"},
    {"BatchNormalization", 5, "batch_norm _native_batch_norm_legit_no_training"},
    {"Resize", 1,
     "interpolate avg_pool2d adaptive_avg_pool2d max_pool2d upsample_bilinear2d upsample_bicubic2d upsample_nearest2d "
     "_upsample_bilinear2d_aa "
     "_upsample_bicubic2d_aa"},
    {"Conv", 0, "conv1d conv2d conv3d convolution _convolution"},
    {"Gemm", 0, "linear"},
    {"If", 0, "if"},
    {"Shape", 0, "size sym_size dim numel len dtype device is_floating_point _assert_tensor_metadata"},
}};

}  // namespace

void AtenGraph::add_input(const std::string& name, InputShape shape, std::string_view type) {
  if (name.empty() || name.starts_with('#') || name == "?") throw BadFile("is damaged: an input has no proper name");
  Takes takes = type.find("float") == std::string_view::npos ? Takes::integers : Takes::floats;
  if (type.empty() || type == "uint8") takes = type.empty() ? Takes::unknown : Takes::bytes;
  graph_.inputs.push_back({name, std::move(shape), takes});
}

std::string AtenGraph::add_constant(LazyTensor tensor) {
  std::string name = fmt::format("#{}", size());
  graph_.constants.insert(name);
  constants_.emplace(name, std::move(tensor));
  return name;
}

std::string AtenGraph::add_numbers(const Numbers& numbers) {
  return add_constant(lazy_tensor(numbers, {numbers.size()}));
}

std::optional<Numbers> AtenGraph::numbers_at(const std::string& name) const {
  const auto found = constants_.find(name);
  return found == constants_.end() ? std::nullopt : std::optional(found->second.read());
}

std::string AtenGraph::latest(const std::string& name) {
  std::string last = name;
  while (replaced_.contains(last)) last = replaced_.at(last);
  // So that no chain is walked twice.
  for (std::string step = name; step != last;) step = std::exchange(replaced_.at(step), last);
  return last;
}

/// As `:` is in mean[None, :, None, None]. The arguments are the value, an axis, a start, an end and a step.
bool AtenGraph::is_whole_slice(const std::vector<std::string>& arguments) const {
  const auto is_default = [&](size_t index, double low, double high) {
    if (index >= arguments.size() || arguments[index].empty()) return true;
    const Numbers numbers = numbers_at(arguments[index]).value_or(Numbers());
    return numbers.size() == 1 && numbers.front() >= low && numbers.front() <= high;
  };
  return is_default(2, 0, 0) && is_default(3, 9e18, 1e19) && is_default(4, 1, 1);
}

std::string AtenGraph::call(std::string_view operation, std::vector<std::string> arguments, bool may_not_run) {
  const bool is_in_place = operation.ends_with('_') && !operation.ends_with("__");
  if (is_in_place) operation.remove_suffix(1);
  for (std::string& argument : arguments) argument = latest(argument);
  if (operation == "slice" && is_whole_slice(arguments)) operation = "alias";
  if (operation == "select" && arguments.size() == 3) arguments.erase(arguments.begin() + 1);  // The axis.

  const auto* const known =
      std::ranges::find_if(aten_operators, [&](const AtenOperator& row) { return is_among(operation, row.names); });
  Graph::Node node{.operation = "?", .outputs = {fmt::format("#{}", size())}, .may_not_run = may_not_run};
  if (known != aten_operators.end() && !arguments.empty()) {
    node.operation = known->onnx_name;
    if (node.operation == "BatchNormalization" && arguments.size() > 6) {
      const Numbers epsilon =
          numbers_at(arguments[operation == "batch_norm" && arguments.size() > 7 ? 7 : 6]).value_or(Numbers());
      if (epsilon.size() == 1) node.epsilon = epsilon.front();
    }
    if (known->inputs > 0) arguments.resize(std::min(arguments.size(), known->inputs));
  }
  if (is_in_place && !arguments.empty() && !arguments.front().empty() && arguments.front() != "?")
    replaced_[arguments.front()] = node.outputs.front();
  has_learned_layer_ = has_learned_layer_ || node.operation == "Conv";
  node.inputs = std::move(arguments);
  return graph_.nodes.emplace_back(std::move(node)).outputs.front();
}

Builtin AtenGraph::front(const std::string& where, size_t rank) const {
  Graph graph = graph_;
  graph.read = [&](const std::string& name) {
    const LazyTensor& tensor = constants_.at(name);
    return Graph::Tensor{tensor.shape, tensor.read()};
  };
  for (Graph::Input& input : graph.inputs) {
    if (input.shape.empty()) input.shape.resize(rank);
  }
  return front_of(graph, where);
}

}  // namespace pixstat::inline release
