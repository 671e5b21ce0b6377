#include "core/layout/globs.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline layout {
namespace {

constexpr size_t max_separating_globs = 8;

bool glob_matches(const std::string& glob, const std::string& path) {
  return ::fnmatch(glob.c_str(), path.c_str(), FNM_LEADING_DIR) == 0;
}

/// The globs that could describe a path's series, those that are easiest to read first.
std::vector<std::string> candidate_globs(std::string_view path) {
  std::vector<std::string> globs;
  const std::vector<std::string_view> folders = split(folder_of(path), '/');
  for (const std::string_view name : folders) {
    if (!name.empty()) globs.push_back(glob_escaped({path.begin(), name.end()}) + "/*");
  }
  for (size_t i = 1; i < folders.size(); ++i) globs.push_back("*/" + glob_escaped(folders[i]) + "/*");
  const std::string_view name = name_in(path);
  for (size_t at = 0; (at = name.find_first_of("_-. ", at)) != std::string_view::npos; ++at) {
    globs.push_back('*' + glob_escaped(name.substr(at)));
  }
  std::string_view rest = name;
  for (std::string_view run; !(run = next_run(rest)).empty();) {
    if (is_number(run)) continue;
    if (run.begin() == name.begin()) globs.push_back(glob_escaped({path.begin(), run.end()}) + '*');
    globs.push_back('*' + glob_escaped({std::max(run.begin() - 1, path.begin()), run.end()}) + '*');
  }
  return globs;
}

}  // namespace

std::vector<std::string> separating_globs(std::vector<std::string> wanted, const std::vector<std::string>& spared,
                                          bool by_marker) {
  std::vector<std::string> globs;
  const size_t slack = by_marker ? 0 : wanted.size() / 20;
  const auto spared_slack = static_cast<ptrdiff_t>(by_marker ? 0 : spared.size() / 20);
  while (wanted.size() > slack) {
    std::string best;
    ptrdiff_t best_count = 0;
    for (const std::string& glob : candidate_globs(wanted[wanted.size() / 2])) {
      const auto matches = [&](const std::string& path) { return glob_matches(glob, path); };
      if (by_marker && find_marker(glob).word.empty()) continue;
      const ptrdiff_t count = std::ranges::count_if(wanted, matches);
      if (count > best_count && std::ranges::count_if(spared, matches) <= spared_slack)
        std::tie(best, best_count) = std::tie(glob, count);
    }
    if (best.empty() || globs.size() == max_separating_globs) return {};
    std::erase_if(wanted, [&](const std::string& path) { return glob_matches(best, path); });
    globs.push_back(best);
  }
  std::ranges::sort(globs);
  return globs;
}

std::string place_of_marker(std::string_view path) {
  std::string_view place = folder_of(path);
  while (!place.empty() && find_marker(name_in(place)).word.empty()) place = folder_of(place);
  if (!place.empty()) return std::string(place);
  const std::string_view name = name_in(path);
  const std::string_view marker = find_marker(name).text;
  if (marker.empty()) return std::string(folder_of(path));
  if (marker.begin() == name.begin()) return (name == path ? "" : "*/") + std::string(marker) + '*';
  return '*' + std::string(marker.begin() - 1, marker.end()) + '*';
}

}  // namespace pixstat::inline layout
