#pragma once

#include <string_view>

#include "core/base/bytes.hpp"

namespace pixstat::test {

/// Feeds `input` to a parser: png, npy, idx, tfrecord, safetensors, onnx, document, or image for any decoder. Refusals
/// are swallowed, and any other exception is a fault.
void run_harness(std::string_view name, Bytes input);

}  // namespace pixstat::test
