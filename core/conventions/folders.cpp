#include "core/conventions/folders.hpp"

#include "core/base/database.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline conventions {
namespace {

bool is_ignored_name(std::string_view name) {
  // To close any descriptor of a database would drop this process's locks on it.
  const bool is_ours = name.starts_with(cache_file_name) || name.starts_with(job_store_file_name);
  return (name.starts_with('.') && name != "." && name != "..") || name == "__MACOSX" || name == "Thumbs.db" ||
         name.ends_with(".ovr") || is_ours;
}

}  // namespace

bool is_ignored(std::string_view path) {
  for (size_t start = 0; start < path.size();) {
    const std::string_view name = path.substr(start, path.find('/', start) - start);
    if (is_ignored_name(name)) return true;
    start += name.size() + 1;
  }
  return false;
}

bool is_hub_blob(std::string_view path) {
  constexpr size_t sha1_digits = 40;
  constexpr size_t sha256_digits = 64;
  const std::string_view name = name_in(path);
  return (name.size() == sha1_digits || name.size() == sha256_digits) && name_in(folder_of(path)) == hub_blobs &&
         name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_transform_cache_name(std::string_view path) {
  return name_in(path).starts_with("cache-") && path.ends_with(".arrow");
}

size_t depth_of_list(std::string_view folder, std::string_view name) {
  const std::string own = lower_case(name_in(folder));
  if (own == "imagesets" || (own.starts_with("annotation") && has_extension(name, ".json"))) return 1;
  return lower_case(name_in(folder_of(folder))) == "imagesets" ? 2 : 0;
}

}  // namespace pixstat::inline conventions
