#include "client/arguments.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>

#include "client/terminal.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline client {
namespace {

/// getopt_long's codes for long flags start above all letters.
constexpr int first_code = 256;
/// Its code for an argument that is not a flag.
constexpr int operand = 1;

Error unknown_flag(std::string_view typed, const std::vector<Flag>& flags) {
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

bool begins_with_number(const std::string& word) {
  const size_t end = word.find_first_of(",])");
  return parse_number<double>(std::string_view(word).substr(0, end)).has_value();
}

void take_numbers(const std::vector<std::string>& words, const Flag& flag) {
  for (auto word = words.begin() + optind; word != words.end() && begins_with_number(*word); ++word, ++optind)
    flag.set(*word);
}

std::string describe_flags(const std::vector<Flag>& flags) {
  std::string lines;
  for (const Flag& flag : flags) {
    const std::string letter = flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "";
    lines += fmt::format("  {:<23}  {}\n", fmt::format("{}--{} {}", letter, flag.name, flag.value_name), flag.help);
  }
  return lines;
}

}  // namespace

Flag flag_for(const OptionSpec& spec, Options& options) {
  std::string name(spec.name);
  std::replace(name.begin(), name.end(), '_', '-');
  return {name, spec.value_name, spec.help, [&spec, &options, shown = "--" + name](const std::string& value) {
            set_option(options, spec, value, shown);
          }};
}

std::vector<std::string> parse_arguments(Arguments arguments, const std::vector<Flag>& flags) {
  const auto [letters, table] = getopt_tables(flags);
  std::vector<std::string> words{"pixstat"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());

  std::vector<std::string> operands;
  for (optind = 0;;) {
    const auto at = static_cast<size_t>(std::max(optind, 1));
    const int code = getopt_long(static_cast<int>(argv.size()), argv.data(), letters.c_str(), table.data(), nullptr);
    if (code == -1) break;
    if (code == operand) {
      operands.emplace_back(optarg);
      continue;
    }
    const bool misused = code == ':' || code == '?';
    const auto row = std::find_if(table.begin(), table.end() - 1,
                                  [&](const option& o) { return o.val == (misused ? optopt : code); });
    const std::string_view typed = split(words[at], '=').front();
    // An abbreviation is refused too: a later option could make it ambiguous, and break a script.
    if (row == table.end() - 1 || (typed.starts_with("--") && typed.substr(2) != row->name))
      throw unknown_flag(typed, flags);
    if (misused)
      throw Error(Failure::usage, fmt::format("{} {}", typed, code == ':' ? "needs a value" : "takes no value"));
    const Flag& flag = flags[static_cast<size_t>(row - table.begin())];
    flag.set(optarg != nullptr ? optarg : "");
    if (flag.takes_more_numbers) take_numbers(words, flag);
  }
  operands.insert(operands.end(), words.begin() + optind, words.end());
  return operands;
}

std::optional<std::vector<std::string>> parse_command(Arguments arguments, std::string_view help,
                                                      std::vector<Flag> flags) {
  bool wants_help = false;
  flags.push_back({"help", "", "print this help", store(wants_help), 'h'});
  std::vector<std::string> operands = parse_arguments(arguments, flags);
  if (!wants_help) return operands;
  print_result(fmt::format("{}\nOptions:\n{}", help, describe_flags(flags)));
  return std::nullopt;
}

}  // namespace pixstat::inline client
