#pragma once

#include <string>
#include <vector>

#include "core/release/bake.hpp"
#include "core/release/builtin.hpp"
#include "core/release/onnx/onnx.hpp"

namespace pixstat::onnx {

/// The input that takes the image.
struct ImageInput {
  std::string name;
  uint64_t type = 0;
  /// The shape that broadcasts one constant per channel along the right axis.
  std::vector<uint64_t> constant_shape;
  Layout layout = Layout::nchw;
};

/// The one of this name, or for an empty name the only one. Throws BadFile.
Proto choose_input(const Proto& graph, const std::string& wanted);

/// Of a tensor's type. Without a stated rank, it is taken to have four axes.
InputShape shape_of(const Proto& tensor);

/// Throws BadFile where the model does not fit, or leaves a choice that `options` does not make.
ImageInput find_image_input(const Proto& graph, uint64_t channels, const BakeOptions& options);

}  // namespace pixstat::onnx
