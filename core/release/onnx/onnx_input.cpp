#include "core/release/onnx/onnx_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/export/bad_file.hpp"

namespace pixstat::onnx {
namespace {

Layout choose_layout(const InputShape& shape, uint64_t channels, std::optional<Layout> asked) {
  const auto misfit = [&] {
    return BadFile(fmt::format("takes the shape {}, which does not fit the dataset's {}", input_shape_text(shape),
                               count_of(channels, "channel")));
  };
  // Gray input may have no channel axis, or be flattened. A single constant then fits any shape.
  const bool may_be_color =
      shape.size() == 3 && (shape.front() == 3 || shape.front() == 4 || shape.back() == 3 || shape.back() == 4);
  if (channels == 1 && shape.size() < 4 && !may_be_color) return Layout::nchw;
  if (shape.size() > 4)
    throw BadFile(fmt::format("takes the shape {}; baking needs at most four axes", input_shape_text(shape)));
  if (shape.size() < 3) throw misfit();

  const uint64_t first = shape[shape.size() - 3];
  const uint64_t last = shape.back();
  if (asked) {
    const uint64_t size = *asked == Layout::nchw ? first : last;
    if (size != channels && size != 0) throw misfit();
    return *asked;
  }
  if (first == channels && (last != channels || channels == 1)) return Layout::nchw;
  if (last == channels && first != channels) return Layout::nhwc;
  const auto is_other_count = [&](uint64_t size) { return size != 0 && size != channels && size <= 4; };
  if (is_other_count(first) || is_other_count(last) || (first != 0 && last != 0 && first != channels)) throw misfit();
  throw BadFile(fmt::format(
      "takes the shape {}, which does not show where the channels are; set the option layout to nchw or nhwc",
      input_shape_text(shape)));
}

}  // namespace

/// Old models list their weights as inputs too.
Proto choose_input(const Proto& graph, const std::string& wanted) {
  const auto weights = initializer_names(graph);
  std::vector<Proto> inputs;
  std::vector<std::string> names;
  for (const std::string_view bytes : graph.all(graph::input)) {
    const Proto input(bytes);
    const std::string_view name = input.text(value_info::name);
    if (weights.contains(name)) continue;
    names.emplace_back(name.substr(0, 100));
    if (wanted.empty() || name == wanted) inputs.push_back(input);
  }
  if (inputs.size() == 1) return inputs.front();
  if (names.empty()) throw BadFile("has no input");
  if (inputs.empty()) throw BadFile(fmt::format("has no input '{}'; it has {}", wanted, list_of(names)));
  throw BadFile(fmt::format("has several inputs; select the image input with the option input: {}", list_of(names)));
}

InputShape shape_of(const Proto& tensor) {
  if (tensor.all(tensor_type::shape).empty()) return {0, 0, 0, 0};
  InputShape shape;
  for (const std::string_view bytes : tensor.child(tensor_type::shape).all(shape::dim)) {
    const auto size = static_cast<int64_t>(Proto(bytes).integer(dimension::dim_value).value_or(0));
    shape.push_back(static_cast<uint64_t>(std::max<int64_t>(size, 0)));
  }
  return shape;
}

ImageInput find_image_input(const Proto& graph, uint64_t channels, const BakeOptions& options) {
  const Proto input = choose_input(graph, options.input);
  const Proto tensor = input.child(value_info::type).child(type::tensor_type);
  ImageInput image{std::string(input.text(value_info::name)), tensor.integer(tensor_type::elem_type).value_or(0)};
  using namespace data_type;
  if (image.name.empty() ||
      (image.type != float32 && image.type != float16 && image.type != bfloat16 && image.type != float64)) {
    throw BadFile(
        fmt::format("does not take floats as '{}', so it cannot take normalized values", image.name.substr(0, 100)));
  }
  const InputShape shape = shape_of(tensor);
  image.layout = choose_layout(shape, channels, options.layout);
  image.constant_shape.assign(shape.size(), 1);
  if (channels > 1) image.constant_shape.at(shape.size() - (image.layout == Layout::nchw ? 3 : 1)) = channels;
  return image;
}

}  // namespace pixstat::onnx
