#pragma once

#include "core/dataset/selection.hpp"
#include "core/dataset/storage.hpp"

namespace pixstat::inline dataset {

bool is_folder(const Source& source);
/// Whether it can be read only once.
bool is_stream(const Source& source);
/// What each one's files' paths begin with, among several sources. Behind allowed roots, real names stay unknown.
std::vector<std::string> source_names(const std::vector<Source>& sources, const AllowedRoots& roots);

/// Throws Error if nothing is there that can be read.
FileType type_of_source(const std::shared_ptr<const Tree>& tree, const Source& source);
/// The last name in its label.
std::string plain_name(const Source& source);

/// The item of a source that is a file or a stream. `path` is as the document names it.
Item item_of_source(const Source& source, const std::string& path, size_t number, const Storage& storage);

/// A file of paths. Their fingerprint is added to `paths` as they are read.
struct FileList {
  Source file;
  Fingerprint* paths = nullptr;
  /// As --list-column gives it.
  std::string column;
  /// It may name nothing outside the source.
  bool is_confined = false;
  OnAddress on_address;
};

/// The selected files of the sources, in their order and each folder by name. It reads no image. With `list`, it gives
/// the files named there instead, relative to the one source or else to the list. The last two must outlive the feed.
std::unique_ptr<Feed> list_sources(const std::vector<Source>& sources, const std::optional<FileList>& list,
                                   const Storage& storage, const Selection& selection);

}  // namespace pixstat::inline dataset
