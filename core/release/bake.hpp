#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/export/normalization.hpp"

namespace pixstat::inline release {

enum class Layout { nchw, nhwc };

struct BakeOptions {
  std::optional<Layout> layout;
  /// Empty for the only one.
  std::string input;
  bool uint8 = false;
};

struct Baked {
  std::string input;
  Layout layout = Layout::nchw;
  std::vector<std::string> warnings;
};

/// An ONNX model's bytes with (x - mean) / std in front of its graph, still without a record. Throws BadFile.
std::string bake_model(std::string_view bytes, const Normalization& normalization, const BakeOptions& options,
                       Baked& baked);

/// Writes the baked model with its record to `output`, and its external data beside it. Throws Error.
Baked bake(const Normalization& dataset, const std::string& model, const std::string& output,
           const BakeOptions& options);

}  // namespace pixstat::inline release
