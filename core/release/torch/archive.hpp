#pragma once

#include "core/formats/archives/zip_index.hpp"

namespace pixstat::inline release {

/// The zip that PyTorch writes. Every call throws BadFile.
class TorchArchive {
 public:
  explicit TorchArchive(SharedBytes file);

  /// Names are without the folder that holds everything.
  bool has(const std::string& name) const { return members_.contains(folder_ + name); }
  /// A small member is read whole, and checked against its CRC. A large one is read by range.
  SharedBytes open(const std::string& name);
  std::string text(const std::string& name);
  /// Throws unless there is such a member, with at least this many bytes.
  void require(const std::string& name, uint64_t bytes) const;

 private:
  void spend(uint64_t bytes);

  SharedBytes file_;
  ZipIndex members_;
  std::string folder_;
  uint64_t bytes_read_ = 0;
};

}  // namespace pixstat::inline release
