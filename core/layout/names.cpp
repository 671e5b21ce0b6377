#include "core/layout/names.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/layout/channel_tokens.hpp"

namespace pixstat::inline layout {
namespace {

constexpr size_t max_name_words = 2;

bool matches(const std::string& glob, const std::string& path) {
  return ::fnmatch(glob.c_str(), path.c_str(), FNM_LEADING_DIR) == 0;
}

/// The globs that take all of a template's paths, those that are easiest to read first.
std::vector<std::string> candidate_globs(const Cell& cell) {
  TemplateParts shape = cell.shape;
  if (const size_t number = shape.name.rfind(any_number);
      family_of(cell.channel) == TokenFamily::numbered && number != std::string::npos)
    shape.name.replace(number, 1, cell.channel);
  std::vector<std::string> texts;
  std::string folder;
  for (const std::string& name : shape.folders) texts.push_back((folder += name + '/') + '*');
  for (size_t i = 1; i < shape.folders.size(); ++i) texts.push_back("*/" + shape.folders[i] + "/*");
  const std::string name = shape.name + shape.ending;
  constexpr std::string_view borders = "_-. #*";
  for (size_t at = shape.name.size(); at-- > 0;) {
    if (borders.find(name[at]) != std::string_view::npos && std::ranges::any_of(shape.name.substr(at), is_letter))
      texts.push_back('*' + name.substr(at));
  }
  for (size_t at = 0, end = 0; (end = shape.name.find_first_of(borders, at + 1)) != std::string::npos; at = end) {
    if (end > at + 2) texts.push_back('*' + name.substr(at, end - at + 1) + '*');
  }
  texts.push_back('*' + shape.ending);
  if (!folder.empty())
    texts.insert(texts.end(),
                 {"*/" + name, "*/" + shape.folders.back() + "/*" + shape.ending, folder + '*' + shape.ending});
  texts.push_back(shape.text());
  // Without the last, r_*.png would take r_1_depth.png too.
  if (shape.name.ends_with(any_number)) texts.push_back(folder + shape.name + "[0-9]" + shape.ending);
  // Its words may have been taken for a sample's name.
  texts.push_back(TemplateParts(cell.key->shape).text());
  std::vector<std::string> globs;
  if (const auto& array = cell.key->array) {  // The numbers in its name are no wildcards.
    const std::string own = glob_escaped(join_path(array->variable, array->level));
    globs = {own, "*/" + own};
  }
  for (const std::string& text : texts) globs.push_back(glob_of_template(text));
  return globs;
}

const std::string& path_of(const Cell* cell) {
  return cell->found->evidence->examples.values().begin()->path;
}

}  // namespace

std::string name_among(const Families& own, const Families& others) {
  const auto users = [](const Families& families, const std::string& word) {
    return static_cast<size_t>(
        std::ranges::count_if(families, [&](auto* family) { return family->words.contains(word); }));
  };
  std::vector<std::string> words = words_in_order(*own.front());
  std::erase_if(words, [&](const std::string& word) { return users(own, word) < own.size(); });
  size_t fewest = std::max<size_t>(others.size(), 1) - 1;
  for (const std::string& word : words) fewest = std::min(fewest, users(others, word));

  std::vector<std::string> chosen;
  for (const std::string& word : words) {
    const std::string plain(plain_word(word).substr(word.starts_with('.') ? 1 : 0));
    const auto repeats = [&](const std::string& earlier) {
      return lower_case(earlier).find(lower_case(plain)) != std::string::npos || word.starts_with('.');
    };
    if (users(others, word) == fewest && chosen.size() < max_name_words && std::ranges::none_of(chosen, repeats))
      chosen.push_back(plain);
  }
  return fmt::format("{}", fmt::join(chosen, "_"));
}

std::string unused_name(const std::string& name, Words& taken) {
  std::string unused = name;
  for (size_t number = 2; !taken.insert(unused).second; ++number) unused = fmt::format("{}-{}", name, number);
  return unused;
}

std::vector<std::string> patterns_of(const std::vector<Cell*>& own, const std::vector<Cell*>& others) {
  if (others.empty()) return {"*"};
  std::set<std::string> globs;
  for (std::vector<Cell*> left = own; !left.empty();) {
    const Cell* const cell = left.front();
    std::string best = glob_of_template(cell->shape.text());
    ptrdiff_t best_count = 0;
    for (const std::string& glob : candidate_globs(*cell)) {
      if (best_count == std::ssize(left)) break;
      const auto is_taken = [&](const Cell* other) { return matches(glob, path_of(other)); };
      const auto takes_example = [&](const Example& example) { return matches(glob, example.path); };
      if (std::ranges::any_of(others, is_taken)) continue;
      const ptrdiff_t count = std::ranges::count_if(left, is_taken);
      if (count > best_count && std::ranges::all_of(cell->found->evidence->examples.values(), takes_example))
        std::tie(best, best_count) = std::tie(glob, count);
    }
    std::erase_if(left, [&](const Cell* other) { return other == cell || matches(best, path_of(other)); });
    globs.insert(best);
  }
  return {globs.begin(), globs.end()};
}

}  // namespace pixstat::inline layout
