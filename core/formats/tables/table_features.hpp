#pragma once

#include <map>
#include <string>
#include <vector>

namespace pixstat::inline formats {

/// What Hugging Face's metadata says of a column.
struct FeatureType {
  /// Such as "Image" or "Audio".
  std::string name;
  std::string mode;
  std::vector<std::string> class_names;
};
/// By column.
using FeatureTypes = std::map<std::string, FeatureType>;

/// Empty if the JSON is missing or is not valid.
FeatureTypes feature_types(const std::string& text);

}  // namespace pixstat::inline formats
