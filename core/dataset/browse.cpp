#include "core/dataset/browse.hpp"

#include "core/base/limits.hpp"
#include "core/conventions/folders.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {
namespace {

/// `missing` for one that leads out of the roots.
FileType type_of_entry(const Folder& folder, const Listing& listing, size_t index, const Storage& storage) {
  if (listing.type(index) != FileType::link) return listing.type(index);
  return storage.type_at(folder.place_of(listing.name(index)));
}

}  // namespace

void Overview::add(const std::string& name, bool is_folder) {
  if (name.empty() || name.starts_with('.') || is_ignored(name)) return;
  if (!is_folder) ++files;
  if (is_folder || is_container_name(name) || has_shared_name(name, {})) {
    entries.emplace(name, is_folder);
  } else if (is_image_name(name)) {
    ++images;
  }
  if (entries.size() > limits::listed_datasets) {
    entries.erase(std::prev(entries.end()));
    ++unlisted;
  }
}

Overview browse(const Source& folder, const Storage& storage) try {
  list_sources({folder}, std::nullopt, storage, {});
  const Folder opened{storage.tree_of(folder), folder};
  const FileType type = opened.tree->for_walk(folder)->type_at(folder);
  if (type == FileType::missing && opened.tree->can_list()) throw opened.tree->absence_of(folder);
  Overview overview;
  const Listing listing = type == FileType::folder ? opened.tree->list_start(folder) : Listing();
  for (size_t i = 0; i < listing.size(); ++i) {
    const FileType own = type_of_entry(opened, listing, i, storage);
    if (own != FileType::missing) overview.add(std::string(listing.name(i)), own == FileType::folder);
  }
  return overview;
} catch (const std::system_error& error) {
  throw cannot_read(folder.label, error.code());
}

}  // namespace pixstat::inline dataset
