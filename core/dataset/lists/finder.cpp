#include "core/dataset/lists/finder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/text.hpp"
#include "core/conventions/splits.hpp"
#include "core/conventions/words.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/dataset/lists/spelling.hpp"
#include "core/dataset/walker.hpp"
#include "core/formats/registry.hpp"
#include "core/fs/location.hpp"

namespace pixstat::inline dataset {
namespace {

namespace fs = std::filesystem;

/// Past this many names, the indexes of other folders are dropped.
constexpr size_t max_indexed_names = 2'000'000;
/// Each costs a look for every name in a list.
constexpr size_t max_starts = 16;

/// Nothing is looked up in a container, so only its text can show that "cat.jpg 3" or "17,train" is no member's name.
bool goes_on_with_labels(std::string_view member) {
  for (size_t end = 0; (end = member.find_first_of(label_separators, end)) != std::string_view::npos; ++end) {
    const std::string_view name = name_in(member.substr(0, end));
    const bool is_row = is_number(name) && member[end] != ' ' && !is_data_name(member);
    if (is_row || (is_image_name(name) && (member[end] != ' ' || !is_data_name(member)))) return true;
  }
  return false;
}

/// Two starts may lead to one file.
Match without_repeats(Match match) {
  std::ranges::sort(match.paths);
  match.paths.erase(std::unique(match.paths.begin(), match.paths.end()), match.paths.end());
  return match;
}

}  // namespace

Finder::Finder(Source base, const std::vector<std::string>& starts, const Storage& storage)
    : base_(std::move(base)), storage_(storage), permit_{base_, storage.fetches}, can_list_(!is_web(base_.location)) {
  for (const std::string& start : starts) {
    if (std::ranges::count(starts_, start) == 0 && (start.empty() || type_of(start) == FileType::folder))
      starts_.push_back(start);
  }
  std::error_code missing;
  for (const std::string& path :
       {fs::absolute(base_.location, missing).string(), canonical_location(base_.location), '/' + base_.label}) {
    base_paths_.push_back(lower_case(normal_path(path + '/')));
  }
}

bool Finder::start_also_in(const std::string& start) {
  if (is_blind_ || starts_.size() == max_starts || std::ranges::count(starts_, start) > 0) return false;
  starts_.push_back(start);
  return true;
}

bool Finder::widen(const std::string& own_folder, std::string_view list_name) {
  const size_t known = starts_.size();
  start_also_in(own_folder);
  add_image_folders("", list_name, 2);
  if (!own_folder.empty()) add_image_folders(own_folder, list_name, 2);
  return is_wide_ = starts_.size() > known;
}

void Finder::add_image_folders(const std::string& folder, std::string_view list_name, int depth) {
  const std::optional<SplitName> own = split_of_name(list_name);
  for (const std::string& name : storage_.names_in(place_in(base_, folder))) {
    if (name.find('.') != std::string::npos || !find_marker(name).word.empty() || has_preview_word(name)) continue;
    const std::optional<SplitName> named = split_of_name(name);
    if (named ? own && own->split != named->split : !has_image_word(name)) continue;
    const std::string path = join_path(folder, name);
    if (type_of(path) == FileType::folder && start_also_in(path) && depth > 1)
      add_image_folders(path, list_name, depth - 1);
  }
}

/// The likeliest first.
std::vector<std::string> Finder::paths_for(const std::string& name) const {
  std::vector<std::string> paths;
  const bool is_allowed = permit_.allows(name);
  if (is_allowed && is_absolute(name)) paths.push_back(name);
  if (is_address(name) || (!is_allowed && permit_.is_confined)) return paths;
  const std::string relative = name.substr(std::min(name.find_first_not_of('/'), name.size()));
  if (relative.empty() || !permit_.allows(relative)) return paths;
  for (const std::string& start : starts_) paths.push_back(join_path(start, relative));

  // A path may begin with the names that the base's own path ends with.
  const std::string normal = normal_path(relative);
  for (size_t slash = normal.find('/'); slash < normal.size() - 1; slash = normal.find('/', slash + 1)) {
    const std::string head = '/' + lower_case(std::string_view(normal).substr(0, slash + 1));
    if (std::ranges::any_of(base_paths_, [&](const std::string& path) { return path.ends_with(head); }))
      paths.push_back(normal.substr(slash + 1));
  }
  return paths;
}

bool Finder::is_container(const std::string& path) const {
  const Source place = place_in(base_, path);
  const FileType type = storage_.type_at(place);
  if (type != FileType::folder) return type == FileType::file;
  return format_of_folder({storage_.tree_of(place)->for_few_lookups(), place}) != nullptr;
}

std::string Finder::container_in(const std::string& path) {
  // Rows and chunks may lie in something of any name. To find that out takes a look at each folder on the way.
  const bool needs_name = is_address(path) || !can_list_ || is_image_name(path);
  if (is_web(path) && path.find_first_of("?#") != std::string::npos) return "";
  for (size_t slash = path.find('/', is_address(path) ? top_size(path) + 1 : 1); slash < path.size() - 1;
       slash = path.find('/', slash + 1)) {
    std::string start = path.substr(0, slash);
    if (needs_name && !is_container_name(start) && !containers_.contains(start)) continue;
    const auto [known, is_new] = containers_.try_emplace(start);
    if (is_new) known->second = is_container(start);
    if (known->second) return start;
  }
  return "";
}

bool Finder::is_plain(const std::string& name) const {
  return is_ascii(name) && paths_for(name).size() == 1;
}

const FolderIndex* Finder::index_of(const std::string& folder) {
  auto known = indexes_.find(folder);
  if (known == indexes_.end()) {
    if (indexed_names_ > max_indexed_names && indexes_.size() > 2 * starts_.size() + 2) {
      indexes_.clear();
      indexed_names_ = 0;
    }
    std::optional<FolderIndex> index;
    if (type_of(folder) == FileType::folder) index.emplace(storage_.names_in(place_in(base_, folder)));
    indexed_names_ += 1 + (index ? index->size() : 0);
    known = indexes_.emplace(folder, std::move(index)).first;
  }
  return known->second ? &*known->second : nullptr;
}

/// As the folders on the way spell it. An ASCII name has only one spelling, and is not looked for.
std::vector<std::string> Finder::spellings_of(const std::string& path) {
  if (is_ascii(path) || is_address(path)) return {path};
  std::vector<std::string> found{path.starts_with('/') ? "/" : ""};
  for (const std::string_view name : split(path, '/')) {
    std::vector<std::string> longer;
    for (const std::string& folder : found) {
      // A folder above the roots has no index, and is passed as it is written.
      const FolderIndex* const index = is_ascii(name) ? nullptr : index_of(folder);
      for (const std::string& spelling : index != nullptr ? index->spelled_like(name) : std::vector{std::string(name)})
        longer.push_back(join_path(folder, spelling));
    }
    found = std::move(longer);
    found.resize(std::min<size_t>(found.size(), 16));  // Links could double them at every step.
  }
  return found;
}

bool Finder::is_taken_as_is(const std::string& name) const {
  return is_address(name) && !((is_s3(name) || is_hub(name)) && permit_.allows(name));
}

Match Finder::by_name(const std::string& name) {
  if (is_taken_as_is(name)) return {{name}};
  if (is_blind_)
    return is_data_name(name) || name.find_first_of(label_separators) == std::string::npos ? Match{{name}} : Match();
  const std::vector<std::string> paths = paths_for(name);
  if (!can_list_ && !is_absolute(name)) {
    if (!is_data_name(name) || goes_on_with_labels(name)) return {};
    if (paths.size() == 1 && name.find_first_of(label_separators) == std::string::npos) return {paths};
  }
  Match found;
  for (const std::string& path : paths) {
    Match match = at_path(path);
    if (match && !found && (!is_wide_ || match.is_folder)) return match;
    if (!match.is_folder) found.paths.insert(found.paths.end(), match.paths.begin(), match.paths.end());
  }
  return without_repeats(std::move(found));
}

Match Finder::at_path(const std::string& path) {
  if (const std::string container = container_in(path); !container.empty())
    return goes_on_with_labels(std::string_view(path).substr(container.size())) ? Match() : Match{{path}};
  const FileType type = type_of(path);
  if (type == FileType::file || type == FileType::folder) return {{path}, type == FileType::folder};
  if (is_ascii(path)) return {};
  std::vector<std::string> others = spellings_of(path);
  std::erase_if(others, [&](const std::string& other) { return type_of(other) == FileType::missing; });
  return others.empty() ? Match() : Match{others, type_of(others[0]) == FileType::folder};
}

Match Finder::by_id(const std::string& id) {
  Match match;
  if (is_blind_ || !can_list_ || is_taken_as_is(id) || name_in(id).empty()) return match;
  for (const std::string& path : paths_for(id)) {
    for (const std::string& folder : spellings_of(path.substr(0, path.size() - name_in(path).size()))) {
      const FolderIndex* const index = index_of(folder);
      if (index == nullptr) continue;
      for (const std::string& name : index->with_stem(name_in(path))) match.paths.push_back(join_path(folder, name));
    }
    if (match && !is_wide_) break;
  }
  return without_repeats(std::move(match));
}

std::string Finder::likely_path(const std::string& name) const {
  const std::vector<std::string> paths = paths_for(name);
  const auto begins_well = [&](const std::string& path) {
    const size_t slash = path.find('/', 1);
    return slash != std::string::npos && type_of(path.substr(0, slash)) == FileType::folder;
  };
  const auto likely = std::ranges::find_if(paths, begins_well);
  return likely != paths.end() ? *likely : name;
}

std::string Finder::why_missing(const std::string& path) {
  if (is_address(path) || !can_list_) return "";
  if (const size_t slash = path.find('/', 1); slash != std::string::npos) {
    const std::string first = path.substr(0, slash);
    if (type_of(first) == FileType::missing && type_of(path.substr(slash + 1)) == FileType::file) {
      return fmt::format("there is no folder {}, but the rest of the path is there; give the source that name", first);
    }
  }
  if (is_ascii(path)) return "";
  // The deepest folder that exists is where the search ended.
  std::string_view folder = folder_of(path);
  while (!folder.empty() && type_of(std::string(folder)) != FileType::folder) folder = folder_of(folder);
  const FolderIndex* const index = index_of(std::string(folder));
  return index == nullptr || index->is_all_utf8()
             ? ""
             : "no file has this name, and names in its folder are in another encoding; convert them to UTF-8";
}

}  // namespace pixstat::inline dataset
