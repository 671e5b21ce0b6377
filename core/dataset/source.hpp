#pragma once

#include "core/dataset/filter.hpp"
#include "core/dataset/item.hpp"
#include "core/dataset/storage.hpp"

namespace pixstat::inline dataset {

struct Sampler;

bool is_folder(const Source& source);
/// Whether it can be read only once.
bool is_stream(const Source& source);
/// What each one's files' paths begin with, among several sources. Behind allowed roots, real names stay unknown.
std::vector<std::string> source_names(const std::vector<Source>& sources, const AllowedRoots& roots);

/// Which files are read.
struct Selection {
  Filter filter;
  Shard shard;
  /// Null to take every image.
  const Sampler* sampler = nullptr;
  /// See the function of this name.
  bool splits_source = false;

  /// Whether the globs take the file of this path within its source or, if it is an archive, may take something in it.
  bool wants(std::string_view path) const;
  /// Whether the top-level file of this path is this shard's. Every shard opens a table, and reads its own pieces.
  bool owns(std::string_view path) const;
  bool owns_piece(std::string_view path, uint64_t piece) const;
};

/// Whether the request is for a shard of one archive or file of arrays, whose units are then shared out one by one.
bool splits_source(const ScanRequest& request);

/// The item of a folder that is one container, as a Zarr store is, unless the selection leaves it out. `path` and
/// `within_at` are the folder's own.
std::optional<Item> store_item(std::unique_ptr<StoredFile> store, std::string path, size_t within_at,
                               const Selection& selection);

/// The files of a folder on disk or in S3. `path` and `within_at` are the folder's own, as in Item.
std::unique_ptr<Feed> walk(const Source& folder, const std::string& path, size_t within_at, const Storage& storage,
                           const Selection& selection);

/// A file of paths. Their fingerprint is added to `paths` as they are read.
struct FileList {
  Source file;
  Fingerprint* paths = nullptr;
  /// As --list-column gives it.
  std::string column;
};

/// Lists the sources, in their order and each folder by name, without reading any image. With `list`, it gives the
/// files named there instead, relative to the one source or else to the list. The last two must outlive the feed.
std::unique_ptr<Feed> list_sources(const std::vector<Source>& sources, const std::optional<FileList>& list,
                                   const Storage& storage, const Selection& selection);

}  // namespace pixstat::inline dataset
