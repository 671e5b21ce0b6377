#include "core/release/literals.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/release/card.hpp"
#include "core/release/literal_list.hpp"
#include "core/release/number_name.hpp"
#include "core/release/presets.hpp"
#include "core/release/source_text.hpp"

namespace pixstat::inline release {
namespace {

constexpr size_t max_statements = 100;
constexpr size_t max_names = 100'000;

/// Those that timm and transformers define, which code imports.
std::map<std::string, Numbers> imported_constants() {
  std::map<std::string, Numbers> constants;
  for (const auto& [prefix, numbers] : {std::pair<std::string, DefaultNumbers>("IMAGENET_DEFAULT_", imagenet_numbers()),
                                        {"OPENAI_CLIP_", clip_numbers()}}) {
    constants[prefix + "MEAN"] = numbers.mean;
    constants[prefix + "STD"] = numbers.std;
  }
  return constants;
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
        R"((?i)(\w*(?:mean|std|standard deviation|var|stats|subtrahend|divisor|normalize|channel|band)\w*))",
        RE2::Latin1);
    re2::StringPiece rest(text_);
    re2::StringPiece name;
    for (size_t names = 0;
         names < max_names && found_.size() < max_statements && RE2::FindAndConsume(&rest, name_pattern, &name);
         ++names) {
      std::string_view after(rest.data(), rest.size());
      read_after({name.data(), name.size()}, after);
      rest = {after.data(), after.size()};
    }
    return finish();
  }

 private:
  using TwoLists = std::pair<Numbers, Numbers>;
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
    if (word.size() > window_bytes) return;
    if (word == "Normalize" || word == "normalize") return read_call(at, after);
    if (is_prose_ && is_among(lower_case(word), "channel band")) return read_table(at, after);
    if (lower_case(word).ends_with("stats")) return read_pair_of_lists(word, after);
    const auto name = parse_number_name(lower_case(word) == "standard deviation" ? "std" : word);
    if (!name || read_two_names(*name, word, after)) return;
    std::string_view rest = after;
    if (!take_assignment(at, rest)) return;
    const std::optional<LiteralList> list = take_literal_list(rest);
    if (!list || (is_yaml_ && !parse_number_name(parent_key(text_, at) + '.' + std::string(word)))) return;
    after = rest;
    variables_[std::string(word)] = list->numbers;
    add_half({*name, std::string(word), *list, at}, after);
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

  static std::optional<TwoLists> take_two_lists(std::string_view& text) {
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
    static const RE2 two_names(R"((?:\w+\.)*([A-Za-z_]\w*)\s*,\s*(?:std\s*=\s*)?(?:\w+\.)*([A-Za-z_]\w*)\s*[,)])");
    static const RE2 starred_name(R"(\*(\w+)\s*\))");
    static const RE2 own_scale(R"([^()]*max_pixel_value\s*=\s*([1-9]\d*\.?\d*))");
    std::string_view rest = after;
    if (!take_match(rest, opening)) return;
    std::optional<TwoLists> lists = take_two_lists(rest);
    std::string mean;
    std::string std;
    if (lists) {
      after = rest;
    } else if (take_match(rest, starred_name, &mean) && pairs_of_lists_.contains(mean)) {
      lists = pairs_of_lists_.at(mean);
    } else if (take_match(rest, two_names, &mean, &std) && variables_.contains(mean) && variables_.contains(std)) {
      lists = {variables_.at(mean), variables_.at(std)};
      // The call says in which units and roles they are used.
      std::erase_if(found_, [&](const Found& found) { return found.word == mean; });
    }
    if (!lists) return;
    Statement statement{.mean = lists->first, .std = lists->second, .key = std::string(normalize_call)};
    if (double scale = 1; take_match(rest, own_scale, &scale)) statement.scale = scale;
    found_.push_back({statement, "", at});
  }

  /// stats = ((...), (...)), for a later Normalize(*stats)
  void read_pair_of_lists(std::string_view word, std::string_view& after) {
    static const RE2 opening(R"(\s*=\s*[(\[])");
    std::string_view rest = after;
    if (const auto lists = take_match(rest, opening) ? take_two_lists(rest) : std::nullopt) {
      pairs_of_lists_[std::string(word)] = *lists;
      after = rest;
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
    std::tie(variables_[std::string(word)], variables_[other]) = *lists;
    add_half({name, std::string(word), {lists->first}, offset_of(word)}, after);
    add_half({*other_name, other, {lists->second}, offset_of(word)}, after);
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
    const std::string_view before = text_before(text_, at);
    if (const size_t line = before.rfind(card_units_line); line != std::string_view::npos) {
      static const RE2 divided(R"([^\n]*divided by ([1-9][\d.e+]*\d|\d))");
      std::string_view units = before.substr(line);
      double scale = 1;
      if (take_match(units, divided, &scale) || units.find("0 to 1") == std::string_view::npos) statement.scale = scale;
      statement.by = AppliedBy::record;
    }
    if (statement.is_complete()) found_.push_back({statement, "mean", at});
  }

  /// `after` is the text that follows it.
  void add_half(Half half, std::string_view after) {
    static const RE2 stays_bgr(R"([^()]{0,100}to_rgb["']?\s*[=:]\s*[Ff]alse)");
    static const RE2 hydra_target(R"(transforms\.(?:v2\.)?Normalize\s*\n(?:[^\n]*\n)?[ \t]*$)");
    const size_t count = half.list.numbers.size();
    const bool is_likely = half.name.is_of_images || count == 3 || (!half.list.is_bare && !half.name.has_other_words) ||
                           (count == 1 && half.name.has_other_words && upper_case(half.word) == half.word);
    if (!is_likely) return;
    const bool is_mean = half.name.part == NumberName::Part::mean;
    const auto waiting = halves_.find(half.name.pair);
    const auto completes = [&](const Half& other) {
      const size_t other_count = other.list.numbers.size();
      // A std comes first only right before its mean.
      return is_mean != (other.name.part == NumberName::Part::mean) &&
             (count == other_count || count == 1 || other_count == 1) &&
             (!is_mean || half.at - other.at < window_bytes / 4);
    };
    if (waiting == halves_.end() || !completes(waiting->second)) {
      if (is_mean || waiting == halves_.end() || waiting->second.name.part != NumberName::Part::mean)
        halves_[half.name.pair] = half;
      return;
    }
    const Half other = std::move(halves_.extract(waiting).mapped());
    const Half& mean = is_mean ? half : other;
    const Half& spread = is_mean ? other : half;
    Statement statement{.mean = mean.list.numbers, .std = spread.list.numbers};
    NumberName name = spread.name;
    name.is_bgr = name.is_bgr || take_match(after, stays_bgr);  // As in MMCV.
    apply_name(name, statement);
    // Hydra's way to call it.
    if (is_yaml_ && RE2::PartialMatch(std::string(text_before(text_, mean.at)), hydra_target))
      statement.key = normalize_call;
    found_.push_back({statement, mean.word, mean.at});
  }

  std::vector<Statement> finish() {
    // Detectron2's configs are in BGR order, unless they say otherwise.
    static const RE2 rgb_format(R"(FORMAT\s*[:=]\s*["']?RGB)");
    const bool may_be_detectron = !has_extension(where_, ".py") && !RE2::PartialMatch(text_, rgb_format);
    const auto [card_begin, card_end] = find_card_section(text_).value_or(std::pair<size_t, size_t>());
    std::vector<Statement> statements;
    for (auto& [statement, word, at] : found_) {
      // Our own section counts by its tables, which say their units.
      const bool is_ours = at >= card_begin && at < card_end;
      if (is_ours ? statement.by != AppliedBy::record : undoes_normalization(statement)) continue;
      if (!is_ours) statement.by = AppliedBy::nothing;
      if (!statement.scale && statement.key.empty() && are_stored_units(statement.mean, statement.std)) {
        statement.scale = 1;
        if (word == "PIXEL_MEAN" && may_be_detectron) apply_name({.is_bgr = true}, statement);
      }
      statement.where = where_;
      statement.line =
          1 + static_cast<size_t>(std::count(text_.begin(), text_.begin() + static_cast<ptrdiff_t>(at), '\n'));
      statements.push_back(std::move(statement));
    }
    return statements;
  }

  std::string text_;
  std::string where_;
  bool is_prose_;
  bool is_yaml_ = has_extension(where_, ".yaml .yml");
  /// Those that wait for their other half.
  std::map<std::string, Half> halves_;
  /// What each name stood for last.
  std::map<std::string, Numbers> variables_ = imported_constants();
  std::map<std::string, TwoLists> pairs_of_lists_;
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
  // One of our documents has the numbers of every group, and is no claim about a model.
  if (has_extension(where, ".json") && text.find(R"("pixstat/1")") != std::string::npos) return {};
  return LiteralReader(std::move(text), where).read();
}

}  // namespace pixstat::inline release
