#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/dataset/source.hpp"

namespace pixstat::inline dataset {

/// The names in one folder, to look up by stem or in another spelling.
class FolderIndex {
 public:
  explicit FolderIndex(std::vector<std::string> names);

  size_t size() const { return entries_.size(); }
  bool is_all_utf8() const { return is_all_utf8_; }
  /// The images of this stem, or if there are none, the containers. They are sorted.
  std::vector<std::string> with_stem(std::string_view stem) const;
  /// The name itself if it is there, and otherwise those that differ from it only in encoding or Unicode form.
  std::vector<std::string> spelled_like(std::string_view name) const;

 private:
  struct Name {
    uint64_t stem_hash;
    std::string text;
  };
  std::vector<std::string> any_with_stem(std::string_view stem) const;

  std::vector<Name> entries_;
  bool is_all_utf8_ = true;
};

}  // namespace pixstat::inline dataset
