#include "client/flag_parser.hpp"

#include <fmt/ranges.h>
#include <getopt.h>

#include <algorithm>
#include <filesystem>

#include "core/base/text.hpp"
#include "core/options/respelling.hpp"

namespace pixstat::inline client {
namespace {

/// getopt_long's codes for long flags start above all letters.
constexpr int first_code = 256;
/// getopt's code for an argument that is not a flag.
constexpr int operand_code = 1;

bool begins_with_number(const std::string& word) {
  const size_t end = word.find_first_of(",])");
  return parse_number<double>(std::string_view(word).substr(0, end)).has_value();
}

/// As "(224,", "x" and "224)" are, or "val" for --split.
bool is_piece_of_value(const std::string& word, const Flag& flag) {
  const auto is_plain_part = [&](const std::string& part) {
    return parse_number<double>(part) || std::ranges::count(flag.choices, part) > 0;
  };
  return !word.empty() && std::ranges::all_of(value_parts(word), is_plain_part);
}

class FlagParser {
 public:
  FlagParser(const std::vector<std::string>& words, bool is_named, const std::vector<Flag>& flags)
      : words_(words), is_named_(is_named), flags_(flags) {
    // getopt passes over the first word.
    if (!is_named) words_.insert(words_.begin(), "pixstat");
    for (const Flag& flag : flags) {
      const bool takes_value = !flag.value_name.empty();
      const int code = flag.letter != 0 ? flag.letter : first_code + static_cast<int>(table_.size());
      table_.push_back({flag.name.c_str(), takes_value ? required_argument : no_argument, nullptr, code});
      if (flag.letter != 0) letters_ += std::string(1, flag.letter) + (takes_value ? ":" : "");
    }
    table_.push_back({});
  }

  ParsedWords parse() {
    std::vector<char*> argv;
    argv.reserve(words_.size());
    for (std::string& word : words_) argv.push_back(word.data());

    ParsedWords parsed;
    if (is_named_) parsed.parts.push_back({"", {words_.front()}});
    optind = 0;
    for (int code = 0; code != -1;) {
      first_ = std::max(optind, 1);
      code = getopt_long(static_cast<int>(argv.size()), argv.data(), letters_.c_str(), table_.data(), nullptr);
      ScanCommand::Part part;
      if (code == -1) {
        parsed.operands.insert(parsed.operands.end(), words_.begin() + optind, words_.end());
        optind = static_cast<int>(words_.size());
      } else if (code == operand_code) {
        parsed.operands.emplace_back(optarg);
      } else {
        const Flag& flag = flag_for(code);
        part = {.option = flag.option(), .value = optarg != nullptr ? optarg : ""};
        take_value(flag, part.value);
      }
      part.words = {words_.begin() + first_, words_.begin() + optind};
      if (!part.words.empty()) parsed.parts.push_back(std::move(part));
    }
    return parsed;
  }

 private:
  /// The command, with these words in place of the current flag's, which end before `end`.
  ScanCommand with_words(const std::vector<std::string>& others, int end) const {
    std::vector<std::string> words(words_.begin() + (is_named_ ? 0 : 1), words_.begin() + first_);
    words.insert(words.end(), others.begin(), others.end());
    words.insert(words.end(), words_.begin() + end, words_.end());
    return ScanCommand::of_words(std::move(words));
  }

  ScanCommand with_values(const Flag& flag, const std::vector<std::string>& values) const {
    std::vector<std::string> words;
    for (const std::string& value : values) words.insert(words.end(), {"--" + flag.name, value});
    return with_words(words, optind);
  }

  /// For a code that getopt_long returned. Throws Error.
  const Flag& flag_for(int code) const {
    const std::string_view typed = split(words_.at(static_cast<size_t>(first_)), '=').front();
    const bool misused = code == ':' || code == '?';
    const auto row = std::find_if(table_.begin(), table_.end() - 1,
                                  [&](const option& each) { return each.val == (misused ? optopt : code); });
    // An abbreviation is refused too: a later option could make it ambiguous, and break a script. So is -output, which
    // getopt takes for -o utput.
    const bool is_misspelt = typed.starts_with("--") ? row == table_.end() - 1 || typed.substr(2) != row->name
                                                     : std::ranges::count(flags_, typed.substr(1), &Flag::name) > 0;
    if (row == table_.end() - 1 || is_misspelt) refuse_flag(typed);
    if (misused)
      throw Error(Failure::usage, fmt::format("{} {}", typed, code == ':' ? "needs a value" : "takes no value"));
    return flags_[static_cast<size_t>(row - table_.begin())];
  }

  [[noreturn]] void refuse_flag(std::string_view typed) const {
    if (typed == "--request") throw Error(Failure::usage, "usage: pixstat --request FILE, with no other argument");
    const std::string name(typed.substr(std::min(typed.find_first_not_of('-'), typed.size())));
    std::vector<std::string> names(flags_.size());
    std::ranges::transform(flags_, names.begin(), &Flag::name);
    if (is_named_ && find_option(Flag{name}.option()) != nullptr && std::ranges::count(names, name) == 0 &&
        !takes_option(words_.front(), *find_option(Flag{name}.option()))) {
      throw Error(Failure::usage, fmt::format("there is no option {} for pixstat {}; it is an option of a scan", typed,
                                              words_.front()));
    }
    const std::string message = "there is no option " + printable(typed);
    const auto meant = nearest(name, names);
    if (!meant) throw Error(Failure::usage, message);
    const std::string word = "--" + *meant + words_.at(static_cast<size_t>(first_)).substr(typed.size());
    throw CommandError(Failure::usage, fmt::format("{}; did you mean --{}?", message, *meant),
                       {{with_words({word}, first_ + 1)}});
  }

  /// Also takes the next words if they can only be meant as more of the value. Throws Error.
  void take_value(const Flag& flag, const std::string& value) {
    const auto next_is = [&](auto fits) {
      return static_cast<size_t>(optind) < words_.size() && fits(words_[static_cast<size_t>(optind)]);
    };
    const auto take_next = [&] { return words_[static_cast<size_t>(optind++)]; };
    if (flag.values == Flag::Values::numbers) {
      flag.set(value);
      while (next_is(begins_with_number)) flag.set(take_next());
      return;
    }
    std::vector<std::string> values{value};
    const auto is_more = [&](const std::string& word) {
      return is_piece_of_value(value, flag) && is_piece_of_value(word, flag) && !may_be_source(word, words_);
    };
    while (next_is(is_more)) values.push_back(take_next());
    const std::string whole = fmt::format("{}", fmt::join(values, " "));
    if (values.size() == 1 || flag.separator != 0) return set_or_correct(flag, whole);
    std::vector<Correction> corrections;
    if (flag.values == Flag::Values::repeated) corrections.push_back({with_values(flag, values)});
    throw CommandError(Failure::usage,
                       fmt::format("--{} takes one value, not '{}', and no file or folder is called '{}'", flag.name,
                                   printable(whole), printable(values[1])),
                       std::move(corrections));
  }

  void set_or_correct(const Flag& flag, const std::string& value) const try {
    flag.set(value);
  } catch (const Error& error) {
    std::vector<Correction> corrections;
    for (const Advice& advice : error.advice()) {
      const std::string& advised = advice.options.front().second;
      if (!advised.empty()) corrections.push_back({with_values(flag, {advised}), advice.note});
    }
    // A scan's options bring their own advice.
    if (const auto meant = error.advice().empty() ? nearest_value(value, flag.choices) : std::nullopt)
      corrections.push_back({with_values(flag, {*meant})});
    throw CommandError(error.failure(), error.what(), std::move(corrections));
  }

  std::vector<std::string> words_;
  bool is_named_;
  const std::vector<Flag>& flags_;
  std::string letters_ = "-:";
  std::vector<option> table_;
  /// The first word of the flag or the operand that is being read.
  int first_ = 1;
};

}  // namespace

ParsedWords parse_words(const std::vector<std::string>& words, bool is_named, const std::vector<Flag>& flags) {
  return FlagParser(words, is_named, flags).parse();
}

bool may_be_source(const std::string& word, const std::vector<std::string>& words) {
  const auto has = [&](std::string_view flag) {
    return std::ranges::any_of(words, [&](const std::string& each) { return split(each, '=').front() == flag; });
  };
  std::error_code unknown;
  return (has("--server") && !has("--upload")) ||
         std::filesystem::symlink_status(word, unknown).type() != std::filesystem::file_type::not_found;
}

}  // namespace pixstat::inline client
