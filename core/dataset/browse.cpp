#include "core/dataset/browse.hpp"

#include <filesystem>

#include "core/base/limits.hpp"
#include "core/dataset/s3_feed.hpp"
#include "core/formats/registry.hpp"
#include "core/fs/s3_object.hpp"

namespace pixstat::inline dataset {
namespace {

namespace fs = std::filesystem;

bool is_in_bounds(const fs::directory_entry& entry, const AllowedRoots& roots) try {
  if (entry.is_symlink()) roots.check(entry.path(), "");
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

void Overview::add(const std::string& name, bool is_folder) {
  if (name.empty() || name.starts_with('.') || is_ignored(name)) return;
  if (is_folder || is_container_name(name)) {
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
  if (is_s3(folder.location)) return browse_s3(folder, storage);
  list_sources({folder}, std::nullopt, storage, {});
  Overview overview;
  if (!fs::is_directory(folder.location)) return overview;
  const File opened = File::open(folder.location);
  storage.roots.check(opened, folder.label);

  for (const fs::directory_entry& entry : fs::directory_iterator(fs::canonical(opened.alias()))) {
    std::error_code dangling;
    if (is_in_bounds(entry, storage.roots)) overview.add(entry.path().filename(), entry.is_directory(dangling));
  }
  return overview;
} catch (const std::system_error& error) {
  throw cannot_read(folder.label, error.code());
}

}  // namespace pixstat::inline dataset
