#pragma once

#include "core/fs/s3_object.hpp"
#include "core/fs/stored_file.hpp"

// Folders that are read as one container, as a Zarr store is. They have no version, and so are never cached.
namespace pixstat::inline fs {

class S3Store;

/// Paths are relative to the folder. Several threads may call it at once. Calls throw Error.
class StoredFolder {
 public:
  virtual ~StoredFolder() = default;

  /// Null if there is no such file.
  virtual SharedBytes open(const std::string& path) const = 0;
  /// The names of the folders in this one, sorted.
  virtual std::vector<std::string> folders_in(const std::string& path) const = 0;
};

/// Its stream is empty, and has a `folder()`. `roots` must outlive it.
std::unique_ptr<StoredFile> disk_folder(std::string location, std::string label, const AllowedRoots& roots);
/// The same for `objects`, which are all below the prefix and sorted by key. `store` must outlive it.
std::unique_ptr<StoredFile> s3_folder(S3Place prefix, std::vector<S3Object> objects, S3Store& store);

}  // namespace pixstat::inline fs
