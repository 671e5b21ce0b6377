#include "core/checks/splits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat {
namespace {

std::optional<Split> split_of_word(std::string_view word) {
  if (word == "train" || word == "training") return Split::train;
  if (word == "val" || word == "valid" || word == "validation") return Split::validation;
  return word == "test" || word == "testing" ? std::optional(Split::test) : std::nullopt;
}

std::optional<SplitName> split_of_name(std::string_view name) {
  std::string words = lower_case(name.substr(0, name.find('.')));
  if (words.starts_with("t10k")) words.replace(0, 4, "test");  // MNIST's.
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
std::string numbered_glob(std::string_view path) {
  constexpr std::string_view any_number = "[0-9]*";
  std::string name;
  for (const char c : glob_escaped(name_in(path))) {
    if (c < '0' || c > '9') {
      name += c;
    } else if (!name.ends_with(any_number)) {
      name += any_number;
    }
  }
  return join_path(glob_escaped(folder_of(path)), name);
}

std::string includes_for(const std::set<std::string_view>& paths) {
  std::set<std::string> globs;
  for (const std::string_view path : paths) globs.insert(paths.size() > 1 ? numbered_glob(path) : glob_escaped(path));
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

std::optional<Warning> split_warning(const MaskFinder::Groups& folders) {
  // By the folder that holds them and their family, as paths within the source.
  std::map<std::pair<std::string_view, std::string>, std::map<Split, std::set<std::string_view>>> parents;
  for (const auto& [path, census] : folders) {
    const std::string_view within = std::string_view(path).substr(std::min(census.within_at, path.size()));
    for (const std::string_view name : split(within, '/')) {
      const auto found = split_of_name(name);
      if (!found) continue;
      const std::string_view parent(path.data(), name.data());
      parents[{parent, found->family}][found->split].emplace(within.data(), name.data() + name.size());
    }
  }
  for (const auto& [parent, splits] : parents) {
    if (splits.size() < 2 || !splits.contains(Split::train)) continue;
    const std::string_view train = *splits.at(Split::train).begin();
    const auto depth = std::count(train.begin(), train.end(), '/') + 1;
    return Warning{"splits", fmt::format("{} lies beside {}, and normalization should come from the training split "
                                         "alone; add{}, or see each with --group-by {}",
                                         printable(train), printable(*splits.rbegin()->second.begin()),
                                         includes_for(splits.at(Split::train)), depth)};
  }
  return std::nullopt;
}

}  // namespace pixstat
