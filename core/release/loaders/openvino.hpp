#pragma once

#include "core/release/builtin.hpp"
#include "core/release/loaders/loader.hpp"

namespace pixstat::inline release {

/// A model in OpenVINO's IR: NAME.xml, with its weights in NAME.bin.
struct OpenVinoModel {
  /// What Model API reads from the XML.
  Config config;
  Builtin graph;
};

/// Whether it is an .xml file with a .bin beside it, or one that begins as an IR does. Throws Error.
bool is_openvino_model(const std::string& path);
std::string openvino_weights_of(const std::string& path);

/// Throws Error.
OpenVinoModel read_openvino_model(const ReleaseFolder& folder, std::string_view name);

}  // namespace pixstat::inline release
