#include "core/release/literals.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/encoding.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/release/card.hpp"
#include "core/release/literal_list.hpp"
#include "core/release/number_name.hpp"

namespace pixstat {
namespace {

constexpr size_t max_statements = 100;

bool take_match(std::string_view& text, const RE2& pattern, std::string* group = nullptr) {
  re2::StringPiece rest(text.data(), text.size());
  if (!(group != nullptr ? RE2::Consume(&rest, pattern, group) : RE2::Consume(&rest, pattern))) return false;
  text = {rest.data(), rest.size()};
  return true;
}

std::string with_plain_characters(std::string text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = to_utf8(std::move(text), "UTF-16");
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  RE2::GlobalReplace(&text, "\r\n?", "\n");
  RE2::GlobalReplace(&text, "\u00A0", " ");
  RE2::GlobalReplace(&text, "\u2212", "-");
  return text;
}

/// Comments and docstrings become spaces, so that lines keep their numbers.
void blank_comments(std::string& code) {
  static const RE2 string_or_comment(R"re(("""(?s:.*?)"""|'{3}(?s:.*?)'{3}|#[^\n]*)|"[^"\n]*"|'[^'\n]*')re",
                                     RE2::Latin1);
  re2::StringPiece rest(code);
  for (re2::StringPiece comment; RE2::FindAndConsume(&rest, string_or_comment, &comment);) {
    if (comment.empty()) continue;
    const std::span blanked =
        std::span(code).subspan(static_cast<size_t>(comment.data() - code.data()), comment.size());
    std::ranges::replace_if(
        blanked, [](char c) { return c != '\n'; }, ' ');
  }
}

/// Code that shows images undoes the normalization with a Normalize of its own.
bool undoes_normalization(const Statement& statement) {
  const auto all = [&](auto holds) { return std::ranges::all_of(statement.mean, holds); };
  return all([](double mean) { return mean == 0; }) ||
         (statement.mean.size() <= 3 && all([](double mean) { return mean < 0 && mean > -3; }));
}

class LiteralReader {
 public:
  LiteralReader(std::string text, std::string where)
      : text_(with_plain_characters(std::move(text))),
        where_(std::move(where)),
        is_prose_(has_extension(where_, ".md .rst .txt")) {
    if (!is_prose_) blank_comments(text_);
  }

  std::vector<Statement> read() {
    static const RE2 name_pattern(
        R"((?i)(\w*(?:mean|std|standard deviation|var|sigma|subtrahend|divisor|normalize|channel|band)\w*))",
        RE2::Latin1);
    re2::StringPiece rest(text_);
    for (re2::StringPiece name; found_.size() < max_statements && RE2::FindAndConsume(&rest, name_pattern, &name);) {
      std::string_view after(rest.data(), rest.size());
      read_after({name.data(), name.size()}, after);
      rest = {after.data(), after.size()};
    }
    return finish();
  }

 private:
  struct Half {
    NumberName name;
    std::string word;
    LiteralList list;
    size_t at = 0;
  };
  struct Found {
    Statement statement;
    /// The name of its mean, if it has one.
    std::string word;
    size_t at = 0;
  };

  size_t offset_of(std::string_view part) const { return static_cast<size_t>(part.data() - text_.data()); }

  void read_after(std::string_view word, std::string_view& after) {
    const size_t at = offset_of(word);
    if (word == "Normalize" || word == "normalize") return read_call(at, after);
    if (is_prose_ && is_among(lower_case(word), "channel band")) return read_table(at, after);
    const auto name = parse_number_name(lower_case(word) == "standard deviation" ? "std" : word);
    if (!name || read_two_names(*name, word, after)) return;
    std::string_view rest = after;
    if (!take_assignment(at, rest)) return;
    const std::optional<LiteralList> list = take_literal_list(rest);
    if (!list) return;
    after = rest;
    add_half({*name, std::string(word), *list, at});
  }

  bool take_assignment(size_t at, std::string_view& rest) const {
    static const RE2 in_code(R"(["']?[ \t]*(?::[\w\[\]., |]{1,60}=|[:=])(?:[ \t]*["'])?)");
    static const RE2 as_argument(
        R"(["']\s*,(?:\s*(?:type|nargs|metavar)=[^,()]{1,30},|\s*help=["'][^"'\n]{0,200}["'],)*(?:\s*default=["']?)?)");
    static const RE2 in_prose(R"([`*"' ]*(?:values? )?(?:[:=|]|of|is|are|was)?[`* ]*)");
    const std::string_view before = std::string_view(text_).substr(0, at);
    // x.mean((0, 2, 3)) is a call.
    if (rest.starts_with('(')) return false;
    const bool is_assigned = take_match(rest, in_code) || take_match(rest, as_argument) || before.ends_with("--");
    return (is_prose_ && take_match(rest, in_prose)) || is_assigned;
  }

  static std::optional<std::pair<Numbers, Numbers>> take_two_lists(std::string_view& text) {
    static const RE2 comma(R"(\s*,\s*(?:std\s*=)?)");
    std::string_view rest = text;
    const std::optional<LiteralList> mean = take_literal_list(rest);
    const std::optional<LiteralList> std = mean && take_match(rest, comma) ? take_literal_list(rest) : std::nullopt;
    if (!mean || (!std && mean->numbers.size() != 2)) return std::nullopt;
    text = rest;
    // Normalize(0.5, 0.5)
    return std ? std::pair(mean->numbers, std->numbers)
               : std::pair(Numbers{mean->numbers[0]}, Numbers{mean->numbers[1]});
  }

  /// Normalize takes values of 0 to 1, in torchvision, albumentations and Kornia.
  void read_call(size_t at, std::string_view& after) {
    static const RE2 opening(R"(\(\s*(?:mean\s*=)?\s*)");
    static const RE2 variable(R"((?:\w+\.)*([A-Za-z_]\w*)\s*,)");
    std::string_view rest = after;
    if (!take_match(rest, opening)) return;
    if (const auto lists = take_two_lists(rest)) {
      after = rest;
      found_.push_back({{.mean = lists->first, .std = lists->second}, "", at});
    } else if (std::string name; take_match(rest, variable, &name)) {
      passed_to_normalize_.insert(name);
    }
  }

  /// mean, std = [...], [...]
  bool read_two_names(const NumberName& name, std::string_view word, std::string_view& after) {
    static const RE2 second(R"([ \t]*,[ \t]*(?:\w+\.)?(\w+)[ \t]*=)");
    std::string_view rest = after;
    std::string other;
    if (name.part != NumberName::Part::mean || !take_match(rest, second, &other)) return false;
    const auto other_name = parse_number_name(other);
    const auto lists = other_name && other_name->pair == name.pair ? take_two_lists(rest) : std::nullopt;
    if (!lists) return false;
    after = rest;
    add_half({name, std::string(word), {lists->first}, offset_of(word)});
    add_half({*other_name, other, {lists->second}, offset_of(word)});
    return true;
  }

  /// | channel | mean | std |
  void read_table(size_t at, std::string_view& after) {
    static const RE2 header(R"((?i)[ *]*\|[ *]*mean[ *]*\|[ *]*std[ *]*\|[^\n]*\n[-|: ]+\n)");
    static const RE2 row(R"([ \t]*\|[^|\n]*\|([^|\n]*\|[^|\n]*)\|[^\n]*\n?)");
    if (!take_match(after, header)) return;
    Statement statement;
    for (std::string cells; take_match(after, row, &cells);) {
      const std::vector<std::string_view> numbers = split(cells, '|');
      statement.mean.push_back(parse_number<double>(trimmed(numbers[0])).value_or(NAN));
      statement.std.push_back(parse_number<double>(trimmed(numbers[1])).value_or(NAN));
      if (!std::isfinite(statement.mean.back() + statement.std.back())) return;
    }
    if (statement.is_complete()) found_.push_back({statement, "mean", at});
  }

  void add_half(Half half) {
    const size_t count = half.list.numbers.size();
    const bool is_likely = half.name.is_of_images || count == 3 || (!half.list.is_bare && !half.name.has_other_words) ||
                           (count == 1 && half.name.has_other_words && upper_case(half.word) == half.word);
    if (!is_likely) return;
    const bool is_mean = half.name.part == NumberName::Part::mean;
    const auto waiting = halves_.find(half.name.pair);
    if (waiting == halves_.end() || is_mean == (waiting->second.name.part == NumberName::Part::mean)) {
      halves_[half.name.pair] = half;
      return;
    }
    const Half other = std::move(halves_.extract(waiting).mapped());
    const Half& mean = is_mean ? half : other;
    const Half& spread = is_mean ? other : half;
    Statement statement{.mean = mean.list.numbers, .std = spread.list.numbers};
    apply_name(spread.name, statement);
    found_.push_back({statement, mean.word, mean.at});
  }

  std::vector<Statement> finish() {
    // Detectron2's configs are in BGR order, unless they say otherwise.
    static const RE2 rgb_format(R"(FORMAT\s*[:=]\s*["']?RGB)");
    const bool may_be_detectron = !has_extension(where_, ".py") && !RE2::PartialMatch(text_, rgb_format);
    const auto [card_begin, card_end] = find_card_section(text_).value_or(std::pair<size_t, size_t>());
    std::vector<Statement> statements;
    for (auto& [statement, word, at] : found_) {
      if (undoes_normalization(statement)) continue;
      if (are_stored_units(statement.mean, statement.std) && !word.empty() && !passed_to_normalize_.contains(word)) {
        statement.scale = 1;
        if (word == "PIXEL_MEAN" && may_be_detectron) apply_name({.is_bgr = true}, statement);
      }
      statement.where = where_;
      statement.line =
          1 + static_cast<size_t>(std::count(text_.begin(), text_.begin() + static_cast<ptrdiff_t>(at), '\n'));
      // The record has the same numbers as our section, with their inputs and units.
      statement.by = AppliedBy::nothing;
      if (at < card_begin || at >= card_end) statements.push_back(std::move(statement));
    }
    return statements;
  }

  std::string text_;
  std::string where_;
  bool is_prose_;
  /// Those that wait for their other half.
  std::map<std::string, Half> halves_;
  std::set<std::string> passed_to_normalize_;
  std::vector<Found> found_;
};

}  // namespace

bool may_hold_literals(std::string_view name) {
  const std::string lower = lower_case(name);
  const auto has = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
  return has_extension(name, ".py .yaml .yml .toml .cfg .sh .md .rst") || lower == "readme.txt" ||
         (has_extension(name, ".json") && (has("config") || has("params") || has("args")));
}

std::vector<Statement> literals_in(std::string text, const std::string& where) {
  return LiteralReader(std::move(text), where).read();
}

}  // namespace pixstat
