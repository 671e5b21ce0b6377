// The front end for people: words in, and text out.
#include <fmt/ranges.h>
#include <getopt.h>

#include <algorithm>

#include "client/front_end.hpp"
#include "client/help.hpp"
#include "client/progress_bar.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "pixstat/version.hpp"

namespace pixstat::inline client {
namespace {

/// getopt_long's codes for long flags start above all letters.
constexpr int first_code = 256;
/// getopt's code for an argument that is not a flag.
constexpr int operand_code = 1;

Error unknown_flag(std::string_view typed, const std::vector<Flag>& flags) {
  if (typed == "--request") return {Failure::usage, "usage: pixstat --request FILE, with no other argument"};
  std::vector<std::string> names;
  names.reserve(flags.size());
  for (const Flag& flag : flags) names.push_back(flag.name);
  const auto meant = nearest(typed.substr(std::min(typed.find_first_not_of('-'), typed.size())), names);
  return {Failure::usage,
          fmt::format("there is no option {}{}", printable(typed), meant ? "; did you mean --" + *meant + "?" : "")};
}

std::pair<std::string, std::vector<option>> getopt_tables(const std::vector<Flag>& flags) {
  std::string letters = "-:";
  std::vector<option> table;
  for (const Flag& flag : flags) {
    const bool takes_value = !flag.value_name.empty();
    const int code = flag.letter != 0 ? flag.letter : first_code + static_cast<int>(table.size());
    table.push_back({flag.name.c_str(), takes_value ? required_argument : no_argument, nullptr, code});
    if (flag.letter != 0) letters += std::string(1, flag.letter) + (takes_value ? ":" : "");
  }
  table.push_back({});
  return {letters, table};
}

/// For a code that getopt_long returned for the word `typed`. Throws Error.
size_t index_of_flag(int code, std::string_view typed, const std::vector<option>& table,
                     const std::vector<Flag>& flags) {
  const bool misused = code == ':' || code == '?';
  const auto row =
      std::find_if(table.begin(), table.end() - 1, [&](const option& o) { return o.val == (misused ? optopt : code); });
  // An abbreviation is refused too: a later option could make it ambiguous, and break a script.
  if (row == table.end() - 1 || (typed.starts_with("--") && typed.substr(2) != row->name))
    throw unknown_flag(typed, flags);
  if (misused)
    throw Error(Failure::usage, fmt::format("{} {}", typed, code == ':' ? "needs a value" : "takes no value"));
  return static_cast<size_t>(row - table.begin());
}

bool begins_with_number(const std::string& word) {
  const size_t end = word.find_first_of(",])");
  return parse_number<double>(std::string_view(word).substr(0, end)).has_value();
}

void take_numbers(const std::vector<std::string>& words, const Flag& flag) {
  for (auto word = words.begin() + optind; word != words.end() && begins_with_number(*word); ++word, ++optind)
    flag.set(*word);
}

/// Sets the given flags, and returns the other arguments. `typed` gains all the words but the first. Throws Error.
std::vector<std::string> parse_words(std::vector<std::string> words, const std::vector<Flag>& flags,
                                     std::vector<ScanCommand::Part>& typed) {
  const auto [letters, table] = getopt_tables(flags);

  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());

  std::vector<std::string> operands;
  optind = 0;
  for (int code = 0; code != -1;) {
    const auto first = words.begin() + std::max(optind, 1);
    code = getopt_long(static_cast<int>(argv.size()), argv.data(), letters.c_str(), table.data(), nullptr);
    std::string option_name;
    if (code == -1) {
      operands.insert(operands.end(), words.begin() + optind, words.end());
      optind = static_cast<int>(words.size());
    } else if (code == operand_code) {
      operands.emplace_back(optarg);
    } else {
      const Flag& flag = flags[index_of_flag(code, split(*first, '=').front(), table, flags)];
      flag.set(optarg != nullptr ? optarg : "");
      if (flag.values == Flag::Values::numbers) take_numbers(words, flag);
      option_name = flag.option();
    }
    if (first != words.begin() + optind) typed.push_back({option_name, {first, words.begin() + optind}});
  }
  return operands;
}

class CommandLine : public FrontEnd {
 public:
  explicit CommandLine(std::vector<std::string> words) : words_(std::move(words)) {}

  std::optional<std::vector<std::string>> parse(std::string_view help, std::vector<Flag> flags) override {
    add_own_flags(flags);
    std::vector<ScanCommand::Part> typed;
    if (is_named()) typed.push_back({"", {words_.front()}});
    std::vector<std::string> words = words_;
    if (!is_named()) words.insert(words.begin(), "pixstat");
    std::vector<std::string> operands = parse_words(std::move(words), flags, typed);
    if (command().scans) scan = ScanCommand(std::move(typed));
    if (!wants_help_ && !wants_version_) return operands;
    print(wants_help_ ? help_text(help, flags) : fmt::format("pixstat {}\n", version));
    return std::nullopt;
  }

  void print(std::string_view text) override { write_result(text); }
  void announce(std::string_view /*event*/, const Json& /*fields*/, const std::string& message) override {
    print_remark(message + '\n');
  }
  bool shows_progress() const override { return is_watched(); }
  void show_progress(const ProgressReport& progress) override { show_status(progress_line(progress)); }

 protected:
  void add_own_flags(std::vector<Flag>& flags) {
    add_flags(OptionGroup::other,
              {{"version", "", "print the version", store(wants_version_)},
               {"help", "", "print this help", store(wants_help_), 'h'}},
              flags);
  }

 private:
  bool is_named() const { return !words_.empty() && words_.front() == command().name; }

  Command choose_command() override {
    const auto* const named = std::ranges::find(commands, words_.empty() ? "" : words_.front(), &Command::name);
    return named != commands.end() ? *named : commands.front();
  }

  void report(std::string_view level, const Warning& remark) override {
    show_status("");
    print_remark(fmt::format("{}: {}\n", level, with_flags(remark.message)));
    if (remark.kind == name_of(Failure::usage) && remark.advice.empty())
      return print_remark(fmt::format("See pixstat {}--help.\n", is_named() ? words_.front() + ' ' : ""));
    for (const Advice& advice : remark.advice) {
      const std::string comment = advice.note.empty() ? "" : "  # " + printable(with_flags(advice.note));
      print_remark(fmt::format("  {}{}\n", scan.with(advice).text(), comment));
    }
  }

  std::vector<std::string> words_;
  bool wants_help_ = false;
  bool wants_version_ = false;
};

/// Prints a command's rows instead of running it.
class CommandDescription final : public CommandLine {
 public:
  using CommandLine::CommandLine;

  std::optional<std::vector<std::string>> parse(std::string_view help, std::vector<Flag> flags) override {
    add_own_flags(flags);
    print(help_rows(command().name, help, flags));
    return std::nullopt;
  }
};

}  // namespace

int run_command_line(const std::vector<std::string>& words) {
  return CommandLine(words).run();
}

int describe_commands() {
  for (const Command& command : commands) {
    if (const int code = CommandDescription({std::string(command.name)}).run(); code != 0) return code;
  }
  return 0;
}

}  // namespace pixstat::inline client
