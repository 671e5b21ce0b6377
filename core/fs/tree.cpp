#include "core/fs/tree.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/fs/location.hpp"

namespace pixstat::inline fs {

std::unique_ptr<StoredFile> Tree::file(const Source& place) const {
  if (auto found = find(place)) return found;
  const auto fail = []() -> SharedBytes {
    throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory));
  };
  return deferred_file(fail, place.label);
}

Error Tree::absence_of(const Source& place) const {
  return {Failure::not_found, printable(place.label) + " does not exist"};
}

bool is_absolute(std::string_view path) {
  return path.starts_with('/') || is_address(path);
}

bool may_leave_folder(std::string_view path) {
  return is_absolute(path) || std::ranges::count(split(path, '/'), "..") > 0;
}

Source place_in(const Source& base, const std::string& path) {
  if (is_absolute(path)) return source_at(path);
  return {join_path(base.label, path), join_path(base.location, path)};
}

Source folder_holding(const Source& file) {
  if (is_address(file.location) && top_size(file.location) == file.location.size()) return file;
  const std::filesystem::path folder = std::filesystem::path(file.location).parent_path();
  return {std::filesystem::path(file.label).parent_path(), folder.empty() ? "." : folder};
}

}  // namespace pixstat::inline fs
