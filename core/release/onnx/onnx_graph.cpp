#include "core/release/onnx/onnx_graph.hpp"

#include <map>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/release/graph_front.hpp"
#include "core/release/onnx/onnx_input.hpp"

namespace pixstat::onnx {
namespace {

/// Empty if the tensor has none. Model::external_files has checked the path.
std::string external_bytes(const Proto& proto, const std::string& folder, uint64_t size) {
  const auto entries = proto.all(tensor::external_data);
  const auto location = value_under(entries, "location");
  if (!location || folder.empty()) return "";
  const std::string path = join_path(folder, *location);
  const uint64_t offset = parse_number<uint64_t>(value_under(entries, "offset").value_or("0")).value_or(0);
  return about_file(path, [&] { return read_part(open_model_file(path), offset, size); });
}

Graph::Tensor read_tensor(const Proto& proto, const std::string& folder) {
  Graph::Tensor read;
  for (const int64_t size : proto.integers(tensor::dims)) read.shape.push_back(static_cast<uint64_t>(size));
  const uint64_t count = capped_count(read.shape);
  static const std::map<uint64_t, ElementType> types{{data_type::float32, SampleType::float32},
                                                     {data_type::float16, SampleType::float16},
                                                     {data_type::float64, SampleType::float64},
                                                     {data_type::int64, std::nullopt}};
  const auto type = types.find(proto.integer(tensor::data_type).value_or(0));
  if (count > limits::bands || type == types.end()) return read;
  const std::string bytes = std::string(proto.text(tensor::raw_data)) + proto.fixed(tensor::float_data) +
                            proto.fixed(tensor::double_data) +
                            external_bytes(proto, folder, count * element_bytes(type->second));
  read.values = numbers_of(bytes, type->second, count);
  for (const int64_t value : proto.integers(tensor::int64_data)) read.values.push_back(static_cast<double>(value));
  return read;
}

/// A Constant's tensor goes into `tensors`.
Graph::Node read_node(const Proto& proto, std::map<std::string, std::string_view>& tensors) {
  Graph::Node read{std::string(proto.text(node::op_type))};
  for (const std::string_view name : proto.all(node::input)) read.inputs.emplace_back(name);
  for (const std::string_view name : proto.all(node::output)) read.outputs.emplace_back(name);
  // One that holds a plain number has no tensor, and is then a constant that cannot be read.
  std::string_view* const value =
      read.operation == "Constant" && !read.outputs.empty() ? &tensors[read.outputs.front()] : nullptr;
  for (const std::string_view bytes : proto.all(node::attribute)) {
    const Proto setting(bytes);
    const std::string_view name = setting.text(attribute::name);
    if (value != nullptr && name == "value") *value = setting.text(attribute::t);
    if (name == "epsilon") {
      for (const double epsilon : numbers_of(setting.fixed(attribute::f), SampleType::float32, 1))
        read.epsilon = epsilon;
    }
    if (name != "perm" && name != "axes") continue;
    for (const int64_t axis : setting.integers(attribute::ints)) read.axes.push_back(static_cast<double>(axis));
  }
  return read;
}

}  // namespace

Builtin builtin_of(const Model& model, const std::string& folder, const std::string& where) {
  model.external_files();
  std::map<std::string, std::string_view> tensors;
  for (const std::string_view bytes : model.graph().all(graph::initializer))
    tensors.emplace(Proto(bytes).text(tensor::name), bytes);
  Graph read{.read = [&](const std::string& name) { return read_tensor(Proto(tensors.at(name)), folder); }};
  for (const std::string_view bytes : model.graph().all(graph::node))
    read.nodes.push_back(read_node(Proto(bytes), tensors));
  for (const auto& [name, bytes] : tensors) read.constants.insert(name);

  for (const std::string_view bytes : model.graph().all(graph::input)) {
    const Proto input(bytes);
    const std::string name(input.text(value_info::name));
    const Proto stated = input.child(value_info::type).child(type::tensor_type);
    if (tensors.contains(name)) continue;
    const uint64_t type = stated.integer(tensor_type::elem_type).value_or(0);
    const bool is_float = type == data_type::float32 || type == data_type::float16 || type == data_type::float64 ||
                          type == data_type::bfloat16;
    const Takes integers = type == data_type::uint8 ? Takes::bytes : Takes::integers;
    read.inputs.push_back({name, shape_of(stated), is_float ? Takes::floats : integers, model.is_baked(name)});
  }
  return front_of(read, where);
}

}  // namespace pixstat::onnx
