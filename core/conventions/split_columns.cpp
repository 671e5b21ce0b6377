#include "core/conventions/split_columns.hpp"

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline conventions {
namespace {

/// These may be one word of a heading, as in "official_split".
constexpr std::string_view split_heading_words = "split splits partition";
/// These must be all of its letters.
constexpr std::string_view whole_split_headings =
    "set subset usage stage phase dataset datasplit imageset traintest trainval trainvaltest";
constexpr std::string_view fold_heading_words = "fold folds kfold";

/// What only cells say, in the order of Split. FER-2013's public test set is its validation set.
constexpr std::array<std::string_view, 3> split_cell_words{"trainval trainvalid", "publictest",
                                                           "privatetest holdout heldout query gallery"};

/// Of a field in a struct, only its own name counts.
std::string letters_of_heading(std::string_view heading) {
  std::string letters = lower_case(heading.substr(heading.find_last_of("./") + 1));
  std::erase_if(letters, [](char c) { return !is_letter(c); });
  return letters;
}

}  // namespace

SplitHeading split_heading_of(std::string_view heading) {
  if (has_word(heading, split_heading_words)) return SplitHeading::sure;
  const bool is_possible = is_one_of(letters_of_heading(heading), whole_split_headings) || is_fold_heading(heading);
  return is_possible ? SplitHeading::possible : SplitHeading::none;
}

std::optional<Split> split_of_cell(std::string_view cell) {
  const std::string letters = letters_of_heading(cell);
  for (size_t i = 0; i < split_cell_words.size(); ++i) {
    if (is_one_of(letters, split_cell_words[i])) return static_cast<Split>(i);
  }
  const std::optional<SplitName> name = split_of_name(cell);
  return name ? std::optional(name->split) : std::nullopt;
}

std::optional<Split> split_of_flag_heading(std::string_view heading) {
  const std::string letters = letters_of_heading(heading);
  const auto name = letters.starts_with("is") ? split_of_name(letters.substr(2)) : std::nullopt;
  return name ? std::optional(name->split) : std::nullopt;
}

bool is_fold_heading(std::string_view heading) {
  return has_word(heading, fold_heading_words);
}

bool is_split_code_heading(std::string_view heading) {
  return is_one_of(letters_of_heading(heading), split_heading_words);
}

}  // namespace pixstat::inline conventions
