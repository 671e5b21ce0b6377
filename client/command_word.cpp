#include "client/command_word.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/commands.hpp"
#include "client/flag_parser.hpp"
#include "core/base/address.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline client {
namespace {

std::vector<std::string> command_words() {
  std::vector<std::string> names{"help", "version"};
  for (const Command& command : commands) names.emplace_back(command.name);
  return names;
}

}  // namespace

std::vector<std::string> with_help_as_flag(std::vector<std::string> words) {
  if (words.empty()) return words;
  const std::string first = words.front();
  if (first == "version" && !may_be_source(first, words)) return {"--version"};
  const bool has_topic = words.size() > 1 && !words[1].starts_with('-');
  const bool is_about_command = has_topic && is_command(words[1]);
  if (first == "--help" || first == "-h") return is_about_command ? std::vector{words[1], first} : words;
  if (first != "help" || may_be_source(is_about_command && may_be_source(first, words) ? words[1] : first, words))
    return words;
  if (is_about_command) return {words[1], "--help"};
  const std::vector<std::string> names = command_words();
  if (!has_topic || std::ranges::count(names, words[1]) > 0) return {"--help"};
  std::vector<Correction> corrections;
  if (const auto meant = nearest(words[1], names)) corrections.push_back({ScanCommand::of_words({"help", *meant})});
  throw CommandError(Failure::usage, no_such("command", shown_address(words[1]), names), std::move(corrections));
}

void refuse_misplaced_command(const std::vector<std::string>& words, const std::vector<std::string>& operands) {
  for (const std::string& operand : operands) {
    if (!is_command(operand) || may_be_source(operand, words)) continue;
    std::vector<std::string> moved = words;
    const auto place = std::ranges::find(moved, operand);
    std::rotate(moved.begin(), place, place + 1);
    throw CommandError(
        Failure::not_found,
        fmt::format("'{}' does not exist as a file or folder; as a command, it must be the first word", operand),
        {{ScanCommand::of_words(std::move(moved))}});
  }
  if (words.empty() || words.front().find_first_of("/.") != std::string::npos) return;
  const std::string& first = words.front();
  const auto meant = nearest(first, command_words());
  // A typo rarely hits the first letter, and many short names of folders are two letters away from some command.
  if (!meant || lower_case(first).front() != meant->front() || may_be_source(first, words)) return;
  std::vector<std::string> corrected = words;
  corrected.front() = *meant;
  throw CommandError(Failure::not_found,
                     fmt::format("'{}' is not a command, and does not exist as a file or folder; did you mean {}?",
                                 printable(first), *meant),
                     {{ScanCommand::of_words(std::move(corrected))}});
}

}  // namespace pixstat::inline client
