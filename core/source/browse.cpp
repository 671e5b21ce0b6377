#include "core/source/browse.hpp"

#include <filesystem>
#include <map>

#include "core/base/limits.hpp"
#include "core/source/containers.hpp"

namespace pixstat {
namespace {

namespace fs = std::filesystem;

bool is_in_bounds(const fs::directory_entry& entry, const Fence& fence) try {
  if (entry.is_symlink()) fence.check(entry.path(), "");
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

Overview browse(const Source& folder, const Reading& reading) try {
  list_sources({folder}, std::nullopt, reading);
  Overview overview;
  if (!fs::is_directory(folder.location)) return overview;
  const File opened = File::open(folder.location);
  reading.fence.check(opened, folder.label);

  std::map<std::string, bool> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::canonical(opened.alias()))) {
    const std::string name = entry.path().filename();
    if (is_passed_over(name) || !is_in_bounds(entry, reading.fence)) continue;
    std::error_code dangling;
    const bool is_folder = entry.is_directory(dangling);
    if (is_folder || is_container_name(name, reading)) {
      entries.emplace(name, is_folder);
    } else if (reading.is_image_name(name)) {
      ++overview.images;
    }
    if (entries.size() > limits::listed_datasets) {
      entries.erase(std::prev(entries.end()));
      ++overview.unlisted;
    }
  }
  for (const auto& [name, is_folder] : entries) overview.entries.push_back({name, is_folder});
  return overview;
} catch (const std::system_error& error) {
  throw cannot_read(folder.label, error.code());
}

}  // namespace pixstat
