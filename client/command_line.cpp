// The front end for people: words in, and text out.
#include <fmt/format.h>

#include <algorithm>

#include "client/command_word.hpp"
#include "client/flag_parser.hpp"
#include "client/front_end.hpp"
#include "client/help.hpp"
#include "client/progress_bar.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "pixstat/version.hpp"

namespace pixstat::inline client {
namespace {

class CommandLine : public FrontEnd {
 public:
  explicit CommandLine(std::vector<std::string> words) : words_(std::move(words)) {}

  std::optional<std::vector<std::string>> parse(std::string_view help, std::vector<Flag> flags) override {
    add_own_flags(flags);
    for (const Flag& flag : flags) options_.push_back(flag.option());
    ParsedWords parsed = parse_or_correct(flags);
    typed = ScanCommand(std::move(parsed.parts));
    if (command().scans) scan = typed;
    if (!wants_help_ && !wants_version_) return std::move(parsed.operands);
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

  ParsedWords parse_or_correct(const std::vector<Flag>& flags) const {
    if (is_named()) return parse_words(words_, true, flags);
    ParsedWords parsed;
    try {
      parsed = parse_words(words_, false, flags);
    } catch (const Error&) {
      // The flag that a scan refuses may be one of the command that was meant.
      const auto first_flag = std::ranges::find_if(words_, [](auto& word) { return word.starts_with('-'); });
      refuse_misplaced_command(words_, {words_.begin(), first_flag});
      throw;
    }
    refuse_misplaced_command(words_, parsed.operands);
    return parsed;
  }

  Command choose_command() override {
    words_ = with_help_as_flag(words_);
    const auto* const named = std::ranges::find(commands, words_.empty() ? "" : words_.front(), &Command::name);
    return named != commands.end() ? *named : commands.front();
  }

  void report(std::string_view level, const Warning& remark, std::vector<Correction> corrections) override {
    show_status("");
    print_remark(fmt::format("{}: {}\n", level, with_flags(remark.message, options_)));
    for (const Advice& advice : remark.advice) corrections.push_back({scan.with(advice), advice.note});
    if (remark.kind == name_of(Failure::usage) && corrections.empty())
      return print_remark(fmt::format("See pixstat {}--help.\n", is_named() ? words_.front() + ' ' : ""));
    for (const auto& [corrected, note] : corrections)
      print_remark(fmt::format("  {}{}\n", corrected.text(), note.empty() ? "" : "  # " + printable(with_flags(note))));
  }

  std::vector<std::string> words_;
  /// The names of the command's flags, with underscores.
  std::vector<std::string> options_;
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
