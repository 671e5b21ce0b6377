// Only Cast, Sub and Div, on constant initializers of the input's own rank: engines reject or misapply anything else.
#include <fmt/format.h>

#include <algorithm>

#include "core/export/bad_file.hpp"
#include "core/release/onnx/onnx_input.hpp"

namespace pixstat::inline release {
namespace {

using namespace onnx;

/// That of the names for one more baked input.
std::string unused_prefix(const Proto& graph) {
  const auto names = initializer_names(graph);
  std::string prefix(baked_prefix);
  for (int number = 2; names.contains(prefix + "mean"); ++number) prefix = fmt::format("{}{}_", baked_prefix, number);
  return prefix;
}

bool lists(const Proto& proto, uint32_t number, std::string_view name) {
  const auto infos = proto.all(number);
  return std::any_of(infos.begin(), infos.end(), [&](auto info) { return Proto(info).text(value_info::name) == name; });
}

/// Makes every node read `to` instead of `from`, including branches and loop bodies that see the same `from`.
std::string rewired(const Proto& proto, const std::string& from, const std::string& to, int depth) {
  if (depth > max_depth) throw BadFile(fmt::format("has graphs nested more than {} deep", max_depth));
  if (lists(proto, graph::output, from))
    throw BadFile("uses its input directly as an output, so the output's name cannot be kept");
  const auto in_subgraph = [&](std::string_view bytes) {
    const Proto inner(bytes);
    const bool has_its_own = lists(inner, graph::input, from) || initializer_names(inner).contains(from);
    return has_its_own ? std::string(bytes) : rewired(inner, from, to, depth + 1);
  };
  const auto in_attribute = [&](std::string_view bytes) {
    return Proto(Proto(bytes).edited(attribute::g, in_subgraph)).edited(attribute::graphs, in_subgraph);
  };
  const auto in_input = [&](std::string_view name) { return name == from ? to : std::string(name); };
  return proto.edited(graph::node, [&](std::string_view bytes) {
    return Proto(Proto(bytes).edited(node::input, in_input)).edited(node::attribute, in_attribute);
  });
}

std::string tensor_info(std::string_view name, uint64_t type, const std::vector<uint64_t>& sizes) {
  std::string dims;
  for (const uint64_t size : sizes) dims += proto_field(shape::dim, proto_field(dimension::dim_value, size));
  const std::string tensor = proto_field(tensor_type::elem_type, type) + proto_field(tensor_type::shape, dims);
  return proto_field(value_info::name, name) + proto_field(value_info::type, proto_field(type::tensor_type, tensor));
}

/// Changes the input's type to uint8, wherever the graph states it.
std::string with_byte_input(std::string bytes, const std::string& name) {
  const auto in_tensor = [](std::string_view tensor) {
    std::string changed = proto_field(tensor_type::elem_type, data_type::uint8);
    for (const auto shape : Proto(tensor).all(tensor_type::shape)) changed += proto_field(tensor_type::shape, shape);
    return changed;
  };
  const auto in_type = [&](std::string_view type) { return Proto(type).edited(type::tensor_type, in_tensor); };
  const auto in_info = [&](std::string_view info) {
    return Proto(info).text(value_info::name) == name ? Proto(info).edited(value_info::type, in_type)
                                                      : std::string(info);
  };
  for (const uint32_t number : {graph::input, graph::value_info}) bytes = Proto(bytes).edited(number, in_info);
  return bytes;
}

/// The nodes and constants that lead from the input to its normalized values.
class Prologue {
 public:
  Prologue(const ImageInput& input, std::string prefix, bool lists_constants_as_inputs)
      : input_(input), prefix_(std::move(prefix)), lists_constants_(lists_constants_as_inputs), value_(input.name) {}

  /// float16 would round the mean by a thousandth of the std, so the arithmetic is in float32.
  uint64_t working_type() const { return input_.type == data_type::float64 ? data_type::float64 : data_type::float32; }

  void cast(uint64_t type, std::string_view result) {
    constexpr uint64_t int_attribute = 2;
    add_node("Cast", result,
             proto_field(node::attribute, proto_field(attribute::name, "to") + proto_field(attribute::i, type) +
                                              proto_field(attribute::type, int_attribute)));
  }

  void apply(std::string_view operation, std::string_view constant, const Numbers& values, std::string_view result) {
    std::string bytes;
    for (const uint64_t size : input_.constant_shape) bytes += proto_field(tensor::dims, size);
    const std::vector<float> floats(values.begin(), values.end());
    const auto data =
        working_type() == data_type::float64 ? std::as_bytes(std::span(values)) : std::as_bytes(std::span(floats));
    bytes += proto_field(tensor::data_type, working_type()) + proto_field(tensor::name, own_name(constant)) +
             proto_field(tensor::raw_data, {reinterpret_cast<const char*>(data.data()), data.size()});
    constants_ += proto_field(graph::initializer, bytes);
    if (lists_constants_)
      constants_ += proto_field(graph::input, tensor_info(own_name(constant), working_type(), input_.constant_shape));
    add_node(operation, result, proto_field(node::input, own_name(constant)));
  }

  const std::string& value() const { return value_; }
  /// Nodes come first, since they must be in the order in which they run; the image stays the first input.
  std::string around(const std::string& graph) const { return nodes_ + graph + constants_; }

 private:
  std::string own_name(std::string_view role) const { return prefix_ + std::string(role); }

  void add_node(std::string_view operation, std::string_view result, const std::string& more) {
    const std::string output = own_name(result);
    nodes_ += proto_field(graph::node, proto_field(node::input, value_) + more + proto_field(node::output, output) +
                                           proto_field(node::name, output) + proto_field(node::op_type, operation));
    value_ = output;
  }

  const ImageInput& input_;
  std::string prefix_;
  bool lists_constants_;
  std::string value_;
  std::string nodes_;
  std::string constants_;
};

}  // namespace

std::string bake_model(std::string_view bytes, const Normalization& normalization, const BakeOptions& options,
                       Baked& baked) {
  const Model original(bytes);
  if (original.is_baked(choose_input(original.graph(), options.input).text(value_info::name)))
    throw BadFile("has its normalization baked in already; bake the original model");
  if (original.opset() < 7) {
    throw BadFile(fmt::format("has opset {}; baking needs 7 or later, so convert it with onnx.version_converter",
                              original.opset()));
  }
  const ImageInput input = find_image_input(original.graph(), normalization.channels.size(), options);
  baked = {input.name, input.layout, normalization.warnings(1)};

  // Before IR 4 every initializer must be an input too. Later that would let a caller override it.
  Prologue prologue(input, unused_prefix(original.graph()), original.proto().integer(model::ir_version) < 4U);
  const bool is_narrow = input.type != prologue.working_type();
  if (options.uint8 || is_narrow) prologue.cast(prologue.working_type(), "pixels");
  prologue.apply("Sub", "mean", normalization.mean(1), "centred");
  prologue.apply("Div", "std", normalization.safe_std(1), "normalized");
  if (is_narrow) prologue.cast(input.type, "narrowed");

  std::string rest = rewired(original.graph(), input.name, prologue.value(), 0);
  if (options.uint8) rest = with_byte_input(std::move(rest), input.name);
  return original.proto().edited(model::graph, [&](std::string_view /*old*/) { return prologue.around(rest); });
}

}  // namespace pixstat::inline release
