#pragma once

#include "core/conventions/templates.hpp"
#include "core/layout/roles.hpp"

namespace pixstat::inline layout {

using Words = std::set<std::string, std::less<>>;

/// The files of one key, while their place is worked out.
struct Cell {
  const SeriesKey* key;
  const Findings* found;
  /// The key's, until more of it is known to be a wildcard.
  TemplateParts shape;
  std::string channel;
  Placed placed;
  /// Empty unless the files are those of a variable, or of one of its levels.
  std::string variable;

  uint64_t files() const { return found->evidence->files; }
};

/// The files of one template, in all splits. A series is one or more families, such as one for each class.
struct PathFamily {
  std::vector<Cell*> cells;
  TemplateParts shape;
  std::string marker;
  std::string channel;
  /// The header class, or the name of a variable.
  std::string header;

  SeriesEvidence evidence;
  std::optional<Kind> kind;
  /// Those of the template, its ending and the header class. Those of folders end in a slash.
  Words words;
  /// Sorted, since every family is compared with every other.
  std::vector<size_t> word_hashes;

  Role role = Role::images;
  SampleNamer samples;

  uint64_t files() const { return evidence.files; }
  bool is_gray() const { return kind && kind->channels == 1; }
  /// The share of its looks that are. 0 if it has none.
  double flat_share() const;
  bool is_flat() const { return flat_share() >= 0.8; }
};

using Families = std::vector<PathFamily*>;

/// Joins the cells whose templates differ only in splits, counters and the names of samples. They must have files.
std::vector<PathFamily> families_of(const std::vector<Cell*>& cells);
/// Each of the two loses from its samples' names what sets it apart from the other.
void make_partners(PathFamily& first, PathFamily& second);

/// The runs of letters in a template, each with any digit that the template keeps. A channel's token is not one.
std::vector<std::string> words_of_template(std::string_view text);
std::vector<std::string> words_in_order(const PathFamily& family);
/// One of a family's words, without its slash.
inline std::string_view plain_word(std::string_view word) {
  return word.substr(0, word.find('/'));
}
/// The words that only one of the two has.
Words differing_words(const PathFamily& first, const PathFamily& second);
size_t count_differing_words(const PathFamily& first, const PathFamily& second);

/// Neither has many more files than the other.
inline bool have_like_counts(const PathFamily& first, const PathFamily& second) {
  return 3 * std::min(first.files(), second.files()) >= 2 * std::max(first.files(), second.files());
}

enum class KindGap { none, gray_and_color, other };
/// There is none where a kind is unknown.
KindGap gap_between(const std::optional<Kind>& first, const std::optional<Kind>& second);

}  // namespace pixstat::inline layout
