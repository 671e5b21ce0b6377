#include "core/checks/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/base/advice.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline checks {
namespace {

/// One that takes its numbered siblings too, such as the other shards.
std::string numbered_glob(std::string_view sibling) {
  constexpr std::string_view any_number = "[0-9]*";
  std::string name;
  for (const char c : glob_escaped(sibling)) {
    if (c < '0' || c > '9') {
      name += c;
    } else if (!name.ends_with(any_number)) {
      name += any_number;
    }
  }
  return name;
}

std::vector<std::string> globs_for(const std::set<std::string_view>& paths) {
  std::set<std::string_view> names;
  std::set<std::string_view> parents;
  for (const std::string_view path : paths) {
    names.insert(name_in(path));
    parents.insert(folder_of(path));
  }
  std::set<std::string> globs;
  for (const std::string_view path : paths) {
    const std::string name = names.size() > 1 ? numbered_glob(name_in(path)) : glob_escaped(name_in(path));
    // With many parents, there may be more than the evidence holds.
    globs.insert(join_path(parents.size() > 3 && name_in(path) != path ? "*" : glob_escaped(folder_of(path)), name));
  }
  return {globs.begin(), globs.end()};
}

/// The common folder's name, such as training_data, is not that of a split.
std::string_view common_folder(const std::vector<std::string_view>& paths) {
  std::string_view common = paths.empty() ? "" : folder_of(paths.front());
  for (const std::string_view path : paths) {
    while (!is_within(folder_of(path), common)) common = folder_of(common);
  }
  return common;
}

}  // namespace

std::vector<std::optional<Split>> crossed_splits(const std::vector<std::string_view>& paths) {
  const size_t common = common_folder(paths).size();
  std::vector<std::optional<SplitName>> names;
  std::map<std::string, std::set<Split>> families;
  for (const std::string_view path : paths) {
    if (const auto& name = names.emplace_back(split_of_path(path.substr(common))))
      families[name->family].insert(name->split);
  }
  std::vector<std::optional<Split>> splits(paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    if (names[i] && families[names[i]->family].size() > 1) splits[i] = names[i]->split;
  }
  return splits;
}

bool cross_classes(const std::vector<std::string_view>& paths) {
  std::set<std::string_view> classes;
  for (const std::string_view path : paths) {
    if (const std::string_view name = class_of(path); !name.empty()) classes.insert(name);
  }
  const bool has_splits = std::ranges::any_of(crossed_splits(paths), [](auto split) { return split.has_value(); });
  if (has_splits) std::erase_if(classes, [](std::string_view name) { return split_of_name(name).has_value(); });
  return classes.size() > 1;
}

void Splits::add(std::string_view folder) {
  if (folder == last_added_) return;
  last_added_ = folder;
  for (const std::string_view name : split(folder, '/')) {
    if (const auto found = split_of_name(name)) folders_[found->split].offer({folder.begin(), name.end()});
  }
}

void Splits::merge(const Splits& other) {
  for (const auto& [split, paths] : other.folders_) folders_[split].merge(paths);
}

std::vector<std::string> Splits::folders() const {
  std::vector<std::string> all;
  for (const auto& [split, paths] : folders_) all.insert(all.end(), paths.values().begin(), paths.values().end());
  return all;
}

std::optional<Warning> Splits::warning(unsigned group_by) const {
  // By the folder that holds them and their family.
  std::map<std::pair<std::string_view, std::string>, std::map<Split, std::set<std::string_view>>> siblings;
  for (const auto& [split, paths] : folders_) {
    for (const std::string& path : paths.values())
      siblings[{folder_of(path), split_of_name(name_in(path)).value().family}][split].insert(path);
  }
  std::erase_if(siblings, [](const auto& set) { return set.second.size() < 2 || !set.second.contains(Split::train); });
  if (siblings.empty()) return std::nullopt;

  std::set<std::string_view> training;
  for (auto [parent, splits] : siblings) training.merge(splits.at(Split::train));
  const auto& first = siblings.begin()->second;
  const std::string_view train = *first.at(Split::train).begin();
  const auto depth = static_cast<unsigned>(std::ranges::count(train, '/') + 1);
  Warning warning{std::string(splits_kind),
                  fmt::format("{} lies beside {}, and normalization should come from the training split alone",
                              printable(train), printable(*first.rbegin()->second.begin())),
                  {with_globs("include", globs_for(training), "with the training split alone")}};
  if (group_by >= depth && training.size() == 1) {
    warning.message += "; give export and attach --group " + shell_quoted(printable(train));
  } else if (group_by != depth) {
    warning.advice.push_back({{{"group_by", std::to_string(depth)}}, "the numbers of each split"});
  }
  return warning;
}

}  // namespace pixstat::inline checks
