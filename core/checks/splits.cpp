#include "core/checks/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat {
namespace {

std::optional<Split> split_of_word(std::string_view word) {
  if (word == "train" || word == "training" || word == "imagestr") return Split::train;
  if (word == "val" || word == "valid" || word == "validation") return Split::validation;
  return word == "test" || word == "testing" || word == "imagests" ? std::optional(Split::test) : std::nullopt;
}

std::optional<SplitName> split_of_name(std::string_view name) {
  std::string words = lower_case(name.substr(0, name.find('.')));
  if (words.starts_with("t10k")) words.replace(0, 4, "test");          // MNIST's.
  if (words.starts_with("data_batch_")) words.replace(0, 4, "train");  // CIFAR-10's.
  std::replace_if(
      words.begin(), words.end(), [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
  std::optional<Split> found;
  std::string family;
  for (const std::string_view word : split(words, ' ')) {
    const auto split = split_of_word(word);
    if (split && found && split != found) return std::nullopt;  // As in train_val.
    if (split) found = split;
    if (!split) family += word;
  }
  return found ? std::optional(SplitName{family, *found}) : std::nullopt;
}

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

std::string includes_for(const std::set<std::string_view>& paths) {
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
  std::string flags;
  for (const std::string& glob : globs) flags += " --include " + shell_quoted(printable(glob));
  return flags;
}

}  // namespace

std::optional<SplitName> split_of_path(std::string_view path) {
  for (const std::string_view name : split(folder_of(path), '/')) {
    if (auto found = split_of_name(name)) return found;
  }
  return std::nullopt;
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

std::optional<Warning> Splits::warning() const {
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
  return Warning{"splits", fmt::format("{} lies beside {}, and normalization should come from the training split "
                                       "alone; add{}, or see each with --group-by {}",
                                       printable(train), printable(*first.rbegin()->second.begin()),
                                       includes_for(training), std::ranges::count(train, '/') + 1)};
}

}  // namespace pixstat
