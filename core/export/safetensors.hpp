#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/file.hpp"

namespace pixstat {

/// The start of a safetensors file: a length in 8 bytes, and that much JSON. Tensors' offsets count from its end, so it
/// can grow without touching them.
class SafetensorsHeader {
 public:
  /// Checks the header against the file's size. Throws BadFile.
  explicit SafetensorsHeader(const File& file);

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

}  // namespace pixstat
