#include "core/layout/family.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/conventions/splits.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline layout {
namespace {

/// A word of a template, with any digit that follows it at once or, in a folder, after a separator.
struct TemplateWord {
  std::string_view letters;
  /// From the end of the letters, and with any that follow it, as in T1w.
  std::string_view digit;
  /// Whether a longer number follows the letters instead.
  bool is_numbered = false;

  std::string text() const { return std::string(letters).append(digit); }
};

std::vector<TemplateWord> scan_words(std::string_view text) {
  std::vector<TemplateWord> words;
  for (size_t at = 0; at < text.size();) {
    if (text[at] == token_start) at = std::min(text.find(token_end, at), text.size() - 1);
    const size_t start = at;
    while (at < text.size() && is_letter(text[at])) ++at;
    if (at == start) {
      ++at;
      continue;
    }
    const std::string_view next = text.substr(at, 2);
    const size_t gap = next.size() == 2 && std::string_view("_- ").find(next[0]) != std::string_view::npos ? 1 : 0;
    const char after = gap < next.size() ? next[gap] : ' ';
    const size_t end = at;
    if (is_digit(after)) at += gap + 1;
    while (at > end && gap == 0 && at < text.size() && is_letter(text[at])) ++at;
    words.push_back({text.substr(start, end - start), text.substr(end, at - end), after == any_number});
  }
  return words;
}

/// Replaces each word for which `change` gives a text.
template <class Change>
void change_words(TemplateParts& shape, Change change) {
  const auto in = [&](std::string& text, bool is_folder) {
    std::string changed;
    const char* done = text.data();
    for (const TemplateWord& word : scan_words(text)) {
      const std::optional<std::string> other = change(word, is_folder);
      if (!other) continue;
      changed.append(done, word.letters.begin()).append(*other);
      done = word.letters.end() + word.digit.size();
    }
    text = changed.append(done);
  };
  for (std::string& folder : shape.folders) in(folder, true);
  in(shape.name, false);
}

/// What the digits after some letters are: words, as in T1 and T2, or the start of a count.
struct DigitUse {
  struct Value {
    uint64_t files = 0;
    /// Of most of them.
    std::pair<uint64_t, std::optional<Kind>> kind;
  };
  std::map<std::string, Value> values;
  bool is_numbered = false;

  bool are_words(std::string_view letters, bool is_folder) const {
    const auto is_common = [&](const auto& value) { return value.second.files >= values.size(); };
    if (is_numbered || !std::ranges::all_of(values, is_common)) return false;
    const auto has_other_kind = [&](const auto& value) {
      return gap_between(value.second.kind.second, values.begin()->second.kind.second) == KindGap::other;
    };
    const bool is_short = is_folder ? is_one_of(letters, "t") : letters.size() <= 2 && !is_one_of(letters, "z");
    return values.size() == 1 || is_short || std::ranges::any_of(values, has_other_kind);
  }
};

void find_counters(const std::vector<Cell*>& cells) {
  std::map<std::pair<std::string, bool>, DigitUse> uses;
  for (Cell* const cell : cells) {
    change_words(cell->shape, [&](const TemplateWord& word, bool is_folder) {
      DigitUse& use = uses[{std::string(word.letters), is_folder}];
      // Beside a channel's token, a digit is a site or a time.
      use.is_numbered = use.is_numbered || word.is_numbered || (!is_folder && !cell->channel.empty());
      if (word.digit.empty()) return std::nullopt;
      DigitUse::Value& value = use.values[std::string(word.digit)];
      value.files += cell->files();
      if (cell->found->kind) value.kind = std::max(value.kind, {cell->files(), cell->found->kind});
      return std::nullopt;
    });
  }
  for (Cell* const cell : cells) {
    change_words(cell->shape, [&](const TemplateWord& word, bool is_folder) -> std::optional<std::string> {
      if (word.digit.empty() || uses.at({std::string(word.letters), is_folder}).are_words(word.letters, is_folder))
        return std::nullopt;
      std::string counter = word.text();
      *std::ranges::find_if(counter, is_digit) = any_number;
      return counter;
    });
  }
}

/// With n samples of r files each, a sample's name is in r paths and a role's in n, which is usually more.
void find_sample_names(const std::vector<Cell*>& cells) {
  std::map<std::string, uint64_t> files_with_word;
  std::map<std::string, uint64_t> files_with_shape;
  uint64_t files = 0;
  for (const Cell* const cell : cells) {
    const std::vector<std::string> words = words_of_template(cell->shape.text());
    for (const std::string& word : std::set(words.begin(), words.end())) files_with_word[word] += cell->files();
    files_with_shape[cell->shape.text()] += cell->files();
    files += cell->files();
  }
  for (Cell* const cell : cells) {
    if (files_with_shape.at(cell->shape.text()) > 1) continue;
    change_words(cell->shape, [&](const TemplateWord& word, bool /*is_folder*/) {
      const uint64_t count = files_with_word[word.text()];
      return count * count < files ? std::optional(std::string(1, any_name)) : std::nullopt;
    });
  }
}

/// Wildcards with nothing but separators between them are one.
void join_wildcards(std::string& text) {
  const auto is_wild = [](char c) { return c == any_name || c == any_number; };
  for (size_t at = 0; (at = text.find(any_name, at)) != std::string::npos; ++at) {
    const auto is_filler = [&](char c) { return !is_letter(c) && !is_digit(c) && c != token_start && c != token_end; };
    size_t first = at;
    size_t last = at;
    for (size_t i = at; i-- > 0 && is_filler(text[i]);) first = is_wild(text[i]) ? i : first;
    for (size_t i = at + 1; i < text.size() && is_filler(text[i]); ++i) last = is_wild(text[i]) ? i : last;
    text.replace(at = first, last - first + 1, 1, any_name);
  }
}

void describe(PathFamily& family) {
  std::map<Kind, uint64_t> votes;
  for (const Cell* const cell : family.cells) {
    family.evidence.merge(*cell->found->evidence);
    if (cell->found->kind) votes[*cell->found->kind] += cell->files();
  }
  if (!votes.empty()) family.kind = std::ranges::max_element(votes, {}, [](auto& vote) { return vote.second; })->first;
  for (std::string& word : words_in_order(family)) family.words.insert(std::move(word));
  for (const std::string& word : family.words) family.word_hashes.push_back(std::hash<std::string>()(word));
  std::ranges::sort(family.word_hashes);
}

}  // namespace

double PathFamily::flat_share() const {
  const auto& looks = evidence.looks.values();
  const auto flat = std::ranges::count_if(looks, [](const Look& look) { return look.appearance.is_flat; });
  return looks.empty() ? 0 : static_cast<double>(flat) / static_cast<double>(looks.size());
}

std::vector<PathFamily> families_of(const std::vector<Cell*>& cells) {
  for (Cell* const cell : cells) {
    if (cell->placed.split.name.empty()) continue;
    for (std::string& folder : cell->shape.folders) folder = without_split_words(folder, any_split);
    cell->shape.name = without_split_words(cell->shape.name, any_split);
  }
  find_counters(cells);
  find_sample_names(cells);

  using Name = std::tuple<std::string, std::string, std::string>;
  std::map<Name, std::map<std::string, std::vector<Cell*>>> by_header;
  for (Cell* const cell : cells) {
    for (std::string& folder : cell->shape.folders) join_wildcards(folder);
    join_wildcards(cell->shape.name);
    by_header[{cell->shape.text(), cell->key->marker, cell->channel}][cell->key->header + cell->variable].push_back(
        cell);
  }
  std::vector<PathFamily> families;
  for (auto& [name, headers] : by_header) {
    // A file that was not decoded is taken to be like most others.
    const auto is_decoded = [](const Cell* cell) { return cell->found->kind.has_value(); };
    if (headers.size() > 1 && headers.contains("") && std::ranges::none_of(headers[""], is_decoded)) {
      const std::vector<Cell*> unread = headers.extract("").mapped();
      auto& largest =
          std::ranges::max_element(headers, {}, [](auto& some) { return some.second.front()->files(); })->second;
      largest.insert(largest.end(), unread.begin(), unread.end());
    }
    for (const auto& [header, some] : headers) {
      families.push_back({some, some.front()->shape, std::get<1>(name), std::get<2>(name), header});
      describe(families.back());
    }
  }
  return families;
}

void make_partners(PathFamily& first, PathFamily& second) {
  first.samples.set_apart(first.evidence, second.evidence);
  second.samples.set_apart(second.evidence, first.evidence);
}

std::vector<std::string> words_of_template(std::string_view text) {
  std::vector<std::string> words;
  for (const TemplateWord& word : scan_words(text)) words.push_back(word.text());
  return words;
}

std::vector<std::string> words_in_order(const PathFamily& family) {
  std::vector<std::string> words{family.header};
  for (const std::string& folder : family.shape.folders) {
    for (const std::string& word : words_of_template(folder)) words.push_back(word + '/');
  }
  std::ranges::move(words_of_template(family.shape.name), std::back_inserter(words));
  words.push_back(lower_case(family.shape.ending));
  std::erase(words, "");
  return words;
}

Words differing_words(const PathFamily& first, const PathFamily& second) {
  Words words;
  std::ranges::set_symmetric_difference(first.words, second.words, std::inserter(words, words.end()));
  return words;
}

size_t count_differing_words(const PathFamily& first, const PathFamily& second) {
  size_t shared = 0;
  for (auto own = first.word_hashes.begin(), other = second.word_hashes.begin();
       own != first.word_hashes.end() && other != second.word_hashes.end();) {
    const size_t lower = std::min(*own, *other);
    shared += *own == *other ? 1U : 0U;
    own += *own == lower ? 1 : 0;
    other += *other == lower ? 1 : 0;
  }
  return first.words.size() + second.words.size() - 2 * shared;
}

KindGap gap_between(const std::optional<Kind>& first, const std::optional<Kind>& second) {
  if (!first || !second) return KindGap::none;
  const bool have_one_type = first->physical == second->physical && (first->physical || first->type == second->type);
  if (have_one_type && first->channels == second->channels) return KindGap::none;
  const bool are_pictures = first->family != Family::bands && second->family != Family::bands;
  return have_one_type && are_pictures ? KindGap::gray_and_color : KindGap::other;
}

}  // namespace pixstat::inline layout
