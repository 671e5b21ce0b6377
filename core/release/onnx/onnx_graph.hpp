#pragma once

#include "core/release/builtin.hpp"
#include "core/release/onnx/onnx.hpp"

namespace pixstat::onnx {

/// What the first steps of its graph do. `folder` holds its external data. Throws BadFile.
Builtin builtin_of(const Model& model, const std::string& folder, const std::string& where);

}  // namespace pixstat::onnx
