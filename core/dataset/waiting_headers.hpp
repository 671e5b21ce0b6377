#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace pixstat::inline dataset {

/// The detached headers in an archive whose data files have not come. All names are those in the archive.
class WaitingHeaders {
 public:
  /// `data_names` and `data_bytes` are as from `data_names_of` and `data_bytes_of`.
  void add(const std::string& name, const std::vector<std::string>& data_names, std::optional<uint64_t> data_bytes);
  /// Those whose data file this is. They wait no longer.
  std::vector<std::string> take(const std::string& data_name, std::optional<uint64_t> size);
  bool empty() const { return headers_.empty(); }
  std::vector<std::string> names() const;

 private:
  struct Header {
    std::vector<std::string> data_names;
    std::optional<uint64_t> data_bytes;
  };

  std::map<std::string, Header> headers_;
  /// Each name that a data file may have, with its header's.
  std::set<std::pair<std::string, std::string>> by_data_;
};

}  // namespace pixstat::inline dataset
