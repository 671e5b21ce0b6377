#pragma once

#include <map>

#include "core/fs/tree.hpp"

namespace pixstat::inline fs {

/// A tree of the files that it is told of: a page of S3's keys, members of an archive, or files in memory. It is
/// thread-safe once it is filled.
class FileIndex final : public Tree {
 public:
  /// A location that ends in a slash only shows that there is such a folder.
  void add(std::string location, FileMaker maker) { files_.insert_or_assign(std::move(location), std::move(maker)); }
  size_t size() const { return files_.size(); }

  FileType type_at(const Source& place) const override;
  std::unique_ptr<StoredFile> find(const Source& place) const override;
  Listing list(const Source& folder) const override;

  /// What the locations in the folder begin with.
  static std::string prefix_of(const Source& folder);

 private:
  std::map<std::string, FileMaker> files_;
};

}  // namespace pixstat::inline fs
