#pragma once

#include <map>

#include "core/dataset/selection.hpp"
#include "core/formats/archives/zip_index.hpp"

namespace pixstat::inline dataset {

/// The file counts in its place, and so does not have the row's split.
Skipped row_of_scanned_file(const UnitId& row);
/// For a row that holds `path`. Only its name is shown, since a server's client may not learn the server's paths.
Failed unfollowed_row(std::string_view path, std::string_view why);

/// Finds the files that the rows of a table name.
class RowFollower {
 public:
  /// Both must outlive it.
  RowFollower(const Item& table, const Selection& selection) : table_(table), selection_(selection) {}

  /// Gives `row` its file, or says why it is unread.
  void follow(const NamedFile& named, Item& row);

 private:
  bool is_found_too(const std::string& path, std::string_view member) const;
  /// Null if there is none within reach.
  std::unique_ptr<StoredFile> find(const std::string& path) const;
  /// The same for an address. Throws Error if the user has not asked for it.
  std::unique_ptr<StoredFile> find_address(const std::string& address) const;
  /// Throws BadImage.
  std::unique_ptr<StoredFile> member_of(std::shared_ptr<StoredFile> zip, const ZippedPath& path);

  const Item& table_;
  const Selection& selection_;
  std::map<std::string, ZipIndex> zips_;
  size_t indexed_members_ = 0;
};

}  // namespace pixstat::inline dataset
