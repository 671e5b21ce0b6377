#include "core/fs/file_index.hpp"

#include "core/base/path.hpp"

namespace pixstat::inline fs {

std::string FileIndex::prefix_of(const Source& folder) {
  return folder.location + (folder.location.empty() || folder.location.ends_with('/') ? "" : "/");
}

FileType FileIndex::type_at(const Source& place) const {
  if (!place.location.ends_with('/') && files_.contains(place.location)) return FileType::file;
  const std::string prefix = prefix_of(place);
  const auto first = files_.lower_bound(prefix);
  return first != files_.end() && first->first.starts_with(prefix) ? FileType::folder : FileType::missing;
}

std::unique_ptr<StoredFile> FileIndex::find(const Source& place) const {
  auto found = files_.find(place.location);
  if (found == files_.end()) found = files_.find(normal_path(place.location));
  return found != files_.end() && found->second ? found->second() : nullptr;
}

Listing FileIndex::list(const Source& folder) const {
  const std::string prefix = prefix_of(folder);
  Listing listing;
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix);) {
    const std::string_view rest = std::string_view(file->first).substr(prefix.size());
    const size_t start = rest.find_first_not_of('/');  // A doubled slash is part of the next name.
    const size_t slash = rest.find('/', start);
    if (slash == std::string_view::npos) {
      if (start != std::string_view::npos) listing.add(rest, FileType::file, file->second);
      ++file;
    } else {
      listing.add(rest.substr(0, slash + 1), FileType::folder);
      file = files_.lower_bound(file->first.substr(0, prefix.size() + slash) + char{'/' + 1});
    }
  }
  return listing;
}

}  // namespace pixstat::inline fs
