#include "core/checks/masks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat {
namespace {

constexpr size_t max_groups = 50'000;
constexpr size_t max_globs = 20;

/// ".seg.png", or empty.
std::string_view double_ending(std::string_view path) {
  const std::string_view field = extension_of(without_extension(path));
  const bool is_word =
      field.size() > 1 && std::all_of(field.begin() + 1, field.end(), [](unsigned char c) { return std::isalpha(c); });
  return is_word ? path.substr(static_cast<size_t>(field.data() - path.data())) : std::string_view();
}

}  // namespace

void MaskFinder::count(Groups& groups, std::string_view name, const Census& more) {
  auto found = groups.find(name);
  if (found == groups.end()) {
    if (groups.size() == max_groups) {
      overflowed_ = true;
      return;
    }
    found = groups.emplace(name, Census{.within_at = more.within_at}).first;
  }
  found->second.colorless += more.colorless;
  found->second.has_color = found->second.has_color || more.has_color;
}

void MaskFinder::add(std::string_view path, size_t within_at, bool has_color) {
  const Census one{has_color ? 0U : 1U, has_color, within_at};
  count(folders_, folder_of(path), one);
  if (const std::string_view ending = double_ending(path); !ending.empty()) count(endings_, ending, one);
}

void MaskFinder::merge(const MaskFinder& other) {
  for (const auto& [name, census] : other.folders_) count(folders_, name, census);
  for (const auto& [name, census] : other.endings_) count(endings_, name, census);
  overflowed_ = overflowed_ || other.overflowed_;
}

bool MaskFinder::has_color_within(const std::string& folder) const {
  if (const auto itself = folders_.find(folder); itself != folders_.end() && itself->second.has_color) return true;
  const std::string prefix = folder.empty() ? "" : folder + '/';
  for (auto below = folders_.lower_bound(prefix); below != folders_.end() && below->first.starts_with(prefix);
       ++below) {
    if (below->second.has_color) return true;
  }
  return false;
}

std::vector<std::string> MaskFinder::shortened(std::vector<std::string> globs) const {
  if (globs.size() < 4) return globs;
  const std::string ending = fmt::format("/{}/", name_in(folder_of(globs[0])));
  const auto has_ending = [&](const std::string& glob) { return glob.ends_with(ending + '*'); };
  const auto would_lose_color = [&](const auto& folder) {
    return folder.second.has_color && glob_escaped(folder.first + '/').find(ending) != std::string::npos;
  };
  if (std::all_of(globs.begin(), globs.end(), has_ending) &&
      std::none_of(folders_.begin(), folders_.end(), would_lose_color)) {
    return {'*' + ending + '*'};
  }
  globs.resize(std::min(globs.size(), max_globs));
  return globs;
}

std::optional<Warning> MaskFinder::warning(uint64_t least) const {
  if (!has_color_within("")) return std::nullopt;
  std::set<std::string> places;
  std::vector<std::string> globs;
  std::map<std::string, bool> known;
  const auto has_color = [&](const std::string& folder) {
    const auto [entry, is_new] = known.try_emplace(folder);
    if (is_new) entry->second = has_color_within(folder);
    return entry->second;
  };
  for (const auto& [name, census] : folders_) {
    if (census.colorless < least || has_color(name)) continue;
    std::string folder = name;  // Up to the widest one without colour, as far as that can be known.
    while (!overflowed_ && folder.size() > census.within_at && !has_color(std::string(folder_of(folder))))
      folder = folder_of(folder);
    const bool is_a_source = folder.size() <= census.within_at;
    if (places.insert(printable(folder)).second && !is_a_source)
      globs.push_back(glob_escaped(folder.substr(census.within_at)) + "/*");
  }
  std::sort(globs.begin(), globs.end());
  globs.erase(std::unique(globs.begin(), globs.end()), globs.end());
  globs = shortened(std::move(globs));
  for (const auto& [ending, census] : endings_) {
    if (census.has_color || census.colorless < std::max<uint64_t>(least, 2) || globs.size() == max_globs) continue;
    places.insert('*' + printable(ending));
    globs.push_back('*' + glob_escaped(ending));
  }
  if (places.empty()) return std::nullopt;

  std::string remedy = globs.empty() ? "leave that source out" : "add";
  for (const std::string& glob : globs) remedy += " --exclude " + shell_quoted(printable(glob));
  return Warning{
      "masks",
      fmt::format("there are only gray or palette images in {}, and colour ones elsewhere; if they are masks, {}",
                  list_of({places.begin(), places.end()}, 3), remedy),
      globs};
}

}  // namespace pixstat
