#pragma once

#include <map>

#include "core/dataset/filter.hpp"
#include "core/dataset/item.hpp"
#include "core/formats/archives/zip_index.hpp"

namespace pixstat::inline dataset {

/// Finds the files that the rows in one container name.
class RowFollower {
 public:
  /// Both must outlive it.
  RowFollower(const Item& container, const Filter& filter) : container_(container), filter_(filter) {}

  /// Gives `row` its file, or a verdict. The container is its table if `is_table`, and otherwise an archive around
  /// that.
  void follow(const NamedFile& named, bool is_table, Item& row);

 private:
  bool is_found_too(const std::string& path, std::string_view member) const;
  /// Throws BadImage.
  std::unique_ptr<StoredFile> member_of(std::shared_ptr<StoredFile> zip, const ZippedPath& path);

  const Item& container_;
  const Filter& filter_;
  std::map<std::string, ZipIndex> zips_;
  size_t indexed_members_ = 0;
};

}  // namespace pixstat::inline dataset
