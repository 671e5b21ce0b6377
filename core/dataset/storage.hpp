#pragma once

#include "core/fs/stored_file.hpp"
#include "pixstat/scan.hpp"

namespace pixstat::inline fs {
class S3Store;
class S3Tree;
}  // namespace pixstat::inline fs

namespace pixstat::inline dataset {

enum class FileType { missing, file, folder, other };

/// Where files are read from. Its functions look at a place on disk or in S3 alike, and any thread may call them.
struct Storage {
  /// `stop` breaks off what waits for S3 or for an upload. Throws Error.
  explicit Storage(const ScanRequest& request, std::stop_token stop_token = {});

  /// What lies outside the roots is `missing`, whether it exists or not.
  FileType type_at(const Source& place) const;
  /// None for a folder that is missing. Throws Error.
  std::vector<std::string> names_in(const Source& folder) const;
  /// If it is missing, opening it fails. `may_be_a_pipe` is as in disk_file.
  std::unique_ptr<StoredFile> file_at(const Source& place, bool may_be_a_pipe = false) const;

  AllowedRoots roots;
  /// Both are set if a source, the list or the masks are in S3.
  std::shared_ptr<S3Store> s3;
  std::shared_ptr<S3Tree> s3_tree;
  std::stop_token stop;
};

/// Without "." and "..", and on disk without links. Empty if it is not on the disk.
std::string canonical_location(const std::string& location);

}  // namespace pixstat::inline dataset
