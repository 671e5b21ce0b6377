#include "core/fs/folder.hpp"

#include <algorithm>

#include "core/base/fingerprint.hpp"
#include "core/base/packing.hpp"
#include "core/base/path.hpp"

namespace pixstat::inline fs {
namespace {

bool any_file_in(const Listing& listing, std::string_view start, const std::function<bool(std::string_view)>& test) {
  for (size_t i = listing.lower_bound(start); i < listing.size() && listing.name(i).starts_with(start); ++i) {
    if (listing.type(i) != FileType::folder && test(listing.name(i))) return true;
  }
  return false;
}

/// False if a change to any file could go unnoticed. That includes one behind a link to a folder.
bool add_versions(const Folder& top, const std::string& folder, const StoredFile::OnRead& on_read, Fingerprint& sum) {
  const Listing listing = top.tree->list(top.place_of(folder));
  for (size_t i = 0; i < listing.size(); ++i) {
    const std::string path = join_path(folder, listing.name(i));
    if (listing.type(i) == FileType::folder) {
      if (!add_versions(top, path, on_read, sum)) return false;
      continue;
    }
    on_read(0);
    const FileVersion version = version_of(*top.tree->file(top.place_of(path)));
    if (version.identity.empty()) return false;
    sum += Fingerprint::of(as_bytes(packed(path, version.identity, version.state)));
  }
  return true;
}

}  // namespace

Source Folder::place_of(std::string_view path) const {
  return {join_path(place.label, path), join_path(place.location, path)};
}

bool Folder::has(std::string_view name) const {
  if (listing && listing->find(name)) return true;
  return !(listing && listing->covers(name)) && tree->type_at(place_of(name)) != FileType::missing;
}

std::unique_ptr<StoredFile> Folder::find(std::string_view path) const {
  if (listing && name_in(path) == path) {
    const std::optional<size_t> index = listing->find(path);
    if (!index && listing->covers(path)) return nullptr;
    if (auto file = index ? listing->file(*index) : nullptr) return file;
  }
  return tree->find(place_of(path));
}

bool Folder::any_file(std::string_view start, const std::function<bool(std::string_view)>& test) const {
  if (listing && any_file_in(*listing, start, test)) return true;
  return !(listing && listing->is_whole()) && any_file_in(tree->list(place), start, test);
}

SharedBytes StoredFolder::open(const std::string& path) const try {
  const auto file = folder_.tree->file(folder_.place_of(path));
  SharedBytes bytes = file->open_stream(on_read_)->whole_file();
  if (!bytes) bytes = file->open(on_read_);
  if (!bytes) throw std::system_error(std::make_error_code(std::errc::invalid_seek));
  return bytes;
} catch (const std::system_error& error) {
  if (!folder_.find(path)) return nullptr;
  throw cannot_read(folder_.place_of(path).label, error.code());
}

std::vector<std::string> StoredFolder::folders_in(const std::string& path) const try {
  const Listing listing = folder_.tree->list(folder_.place_of(path));
  std::vector<std::string> names;
  for (size_t i = 0; i < listing.size(); ++i) {
    FileType type = listing.type(i);
    if (type == FileType::link) type = folder_.tree->type_at(folder_.place_of(join_path(path, listing.name(i))));
    if (type == FileType::folder) names.emplace_back(listing.name(i));
  }
  std::ranges::sort(names);
  return names;
} catch (const std::system_error& error) {
  throw cannot_read(folder_.place_of(path).label, error.code());
}

FileVersion StoredFolder::version() const try {
  if (!can_list()) return {};
  Fingerprint sum;
  return add_versions(folder_, "", on_read_, sum) ? FileVersion{folder_.place.location, packed(sum)} : FileVersion();
} catch (const std::system_error&) {
  return {};  // If the reader needs that file, it will say what is wrong.
}

}  // namespace pixstat::inline fs
