#include "core/dataset/named_file.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/base/text.hpp"

namespace pixstat {
namespace {

/// An absolute path as seen from the table's folder.
std::string from_folder_of(const StoredFile& table, const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  if (path.is_relative() || table.location() == nullptr) return path;
  std::error_code unknown;
  return fs::relative(path.parent_path(), fs::absolute(*table.location()).parent_path(), unknown) / path.filename();
}

/// Whether the listing that found the table finds this file too.
bool is_found_with(const Item& table, const std::string& path, const Filter& filter) {
  if (!table.is_found) return false;
  const std::string within = normal_path(join_path(folder_of(table.within()), from_folder_of(*table.file(), path)));
  return !is_within(within, "..") && !is_ignored(within) && filter.takes(within);
}

}  // namespace

void follow_row(const Item& container, bool is_table, const std::string& path, const Filter& filter, Item& row) {
  // Only its name is shown, since a server's client may not learn the server's paths.
  const auto reject = [&](std::string_view why) {
    row.content = Rejected{ProblemKind::unreadable, fmt::format("the row holds only a path to {}, {}",
                                                                printable(name_in(path).substr(0, 200)), why)};
  };
  if (path.find("://") != std::string::npos) return reject("and URLs are not fetched");
  if (!is_table) return reject("which is not followed out of an archive");
  auto file = path.find('\0') == std::string::npos ? container.file()->follow(path) : nullptr;
  if (!file) return reject("which leads to no file that can be reached");

  row.is_outside = true;
  if (is_found_with(container, path, filter)) {
    row.content = Skipped{"row that names a scanned file"};
  } else {
    row.content = std::move(file);
    row.claim = Claim::image;
  }
}

}  // namespace pixstat
