#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/fs/stored_file.hpp"

namespace pixstat::inline dataset {

/// Brings the detached headers in an archive together with their data files. A header waits until its data file comes.
/// If that has passed, and the archive is read again with the same object, the header is known in time.
class ArchiveHeaders {
 public:
  struct Header {
    std::string path;
    SharedBytes bytes;
    /// Relative to its folder.
    std::vector<std::string> data_names;
    /// As `data_bytes_of`.
    std::optional<uint64_t> data_bytes;

    /// As a file with this data file beside it.
    std::unique_ptr<StoredFile> joined(std::string_view data_path, SharedBytes data) const;
  };

  /// Throws BrokenContainer past the limit.
  void add(Header header);
  /// Whether it was left over from the first reading, so that it comes with its data file or at the end.
  bool is_carried_over(const std::string& path) const { return carried_.contains(path); }
  /// Has a header await this file, if it is a namesake of the right size.
  void offer(const std::string& path, uint64_t size);
  bool awaits(const std::string& data_path) const { return by_data_.contains(data_path); }
  /// Those whose data file this is. They wait no longer.
  std::vector<Header> take(const std::string& data_path);
  std::vector<std::string> waiting() const;
  void begin_second_reading();

 private:
  std::map<std::string, Header> waiting_;
  /// From each path at which a data file may lie to its header's path.
  std::multimap<std::string, std::string> by_data_;
  std::set<std::string> carried_;
  uint64_t bytes_ = 0;
};

}  // namespace pixstat::inline dataset
