#pragma once

#include "core/fs/tree.hpp"

namespace pixstat::inline fs {

/// A folder in a tree. What its listing covers, it answers without asking the tree. Calls throw as a Tree's do.
struct Folder {
  std::shared_ptr<const Tree> tree;
  Source place;
  /// Set if a walk has come here.
  std::optional<Listing> listing;

  Source place_of(std::string_view path) const;
  bool has(std::string_view name) const;
  /// Null if there is no such file. The path may lead into other folders.
  std::unique_ptr<StoredFile> find(std::string_view path) const;
  /// Whether `test` holds for any of its files whose names begin with `start`. They come in order.
  bool any_file(std::string_view start, const std::function<bool(std::string_view name)>& test) const;
};

using SharedFolder = std::shared_ptr<const Folder>;

/// A folder that is read as one container, as a Zarr store is. Paths start at it. Calls throw Error.
class StoredFolder {
 public:
  StoredFolder(const Folder& folder, StoredFile::OnRead on_read)
      : folder_{folder.tree->for_many_lookups(folder.place), folder.place}, on_read_(std::move(on_read)) {}

  /// Null if there is no such file.
  SharedBytes open(const std::string& path) const;
  bool can_list() const { return folder_.tree->can_list(); }
  /// The names of the folders in this one, sorted.
  std::vector<std::string> folders_in(const std::string& path) const;
  /// Made of the versions of all its files, each of which it opens.
  FileVersion version() const;

 private:
  Folder folder_;
  StoredFile::OnRead on_read_;
};

}  // namespace pixstat::inline fs
