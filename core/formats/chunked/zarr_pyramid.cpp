#include "core/formats/chunked/zarr_pyramid.hpp"

#include <nlohmann/json.hpp>

#include "core/base/path.hpp"

namespace pixstat::inline formats {
namespace {

/// The group's members that hold levels: by ndpyramid's `datasets`, or the `layout` of the Zarr convention. Empty where
/// there is no such list, as with GeoZarr's tile matrices, whose levels are all the groups.
std::set<std::string, std::less<>> listed_levels(const Json& multiscales) {
  const Json& pyramid = multiscales.is_array() ? multiscales.at(0) : multiscales;
  std::set<std::string, std::less<>> members;
  for (const Json& level : pyramid.value("layout", pyramid.value("datasets", Json()))) {
    for (const char* const key : {"asset", "path", "group"}) {
      if (!level.contains(key)) continue;
      const std::string path = normal_path(level[key].get<std::string>());
      members.insert(path.substr(0, path.find('/')));
    }
  }
  return members;
}

}  // namespace

void find_full_levels(const Json& multiscales, const std::string& path, std::span<ChunkedArray> arrays) {
  const auto levels = listed_levels(multiscales);
  const auto below = [&](const ChunkedArray& array) {
    return std::string_view(array.name).substr(path.empty() ? 0 : path.size() + 1);
  };
  std::map<std::string_view, std::vector<ChunkedArray*>> variables;
  for (ChunkedArray& array : arrays) {
    const size_t slash = below(array).find('/');
    if (slash != std::string_view::npos && (levels.empty() || levels.contains(below(array).substr(0, slash))))
      variables[below(array).substr(slash + 1)].push_back(&array);
  }
  // An array in the pyramid's own group is a level of the variable of its name, or else a whole level.
  for (ChunkedArray& array : arrays) {
    if (below(array).find('/') != std::string_view::npos) continue;
    if (const auto variable = variables.find(below(array)); variable != variables.end()) {
      variable->second.push_back(&array);
    } else if (levels.contains(below(array))) {
      variables[""].push_back(&array);
    }
  }
  for (const auto& [name, sizes] : variables) {
    const ChunkedArray* const full =
        std::ranges::max(sizes, {}, [](const ChunkedArray* array) { return product_of(array->shape); });
    for (ChunkedArray* const array : sizes) {
      if (array != full) array->full_level = full->name;
    }
  }
}

}  // namespace pixstat::inline formats
