#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/file.hpp"

namespace pixstat::inline exporting {

/// The start of a safetensors file: a length in 8 bytes, and that much JSON. Tensors' offsets count from its end, so it
/// can grow without touching them.
class SafetensorsHeader {
 public:
  struct Tensor {
    std::string name;
    std::string dtype;
    std::vector<uint64_t> shape;
    /// From the file's start.
    uint64_t offset = 0;
    uint64_t bytes = 0;
  };

  /// Checks the header against the file's size, and tells `on_tensor` of each. Throws BadFile.
  SafetensorsHeader(const File& file, const std::function<void(const Tensor&)>& on_tensor);

  static bool matches(Bytes head);

  uint64_t data_at() const { return data_at_; }
  const std::map<std::string, std::string>& metadata() const { return metadata_; }
  /// The file's new start, with this entry in its metadata, and its tensors in their order.
  std::string with(const std::string& key, const std::string& value) const;

 private:
  uint64_t data_at_ = 0;
  std::map<std::string, std::string> metadata_;
  /// `,"name":{...}` for each.
  std::string tensors_;
};

/// The length, and the JSON padded so that the data is aligned.
std::string safetensors_start(std::string json);

}  // namespace pixstat::inline exporting
