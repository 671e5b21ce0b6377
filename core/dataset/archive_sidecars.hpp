#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/dataset/archive_headers.hpp"
#include "core/dataset/item.hpp"

namespace pixstat::inline dataset {

/// The sidecars in an archive that wait for their images. One that is left at the end came too late, or has no image.
/// If the archive is then read again with the same object, they are there in time.
class ArchiveSidecars {
 public:
  /// Throws BrokenContainer past the limit.
  void add(const std::string& path, SharedBytes bytes);
  /// Hands this image's sidecars over to its file.
  void attach_to(const Item& image);
  std::vector<std::string> waiting() const;

  ArchiveHeaders& headers() { return headers_; }
  bool is_incomplete() const { return !waiting_.empty() || !headers_.waiting().empty(); }
  void begin_second_reading() {
    is_second_reading_ = true;
    headers_.begin_second_reading();
  }
  bool is_second_reading() const { return is_second_reading_; }

 private:
  ArchiveHeaders headers_;
  std::map<std::string, SharedBytes> waiting_;
  uint64_t bytes_ = 0;
  bool is_second_reading_ = false;
};

}  // namespace pixstat::inline dataset
