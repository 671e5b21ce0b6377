#pragma once

#include "client/commands.hpp"
#include "client/flag.hpp"
#include "client/operands.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline client {

struct ProgressReport {
  uint64_t images = 0;
  uint64_t bytes = 0;
  /// 0 while it is not known.
  uint64_t total_bytes = 0;
  double seconds = 0;
  /// `images` in the dataset's own nouns, such as "2 clips with 370 frames".
  std::string counted;
};

/// How a command hears from its user and answers: as a command line and text, or as a JSON request and events.
class FrontEnd {
 public:
  virtual ~FrontEnd() = default;

  /// Runs the command that the user chose, reports its error, and returns the exit code.
  int run();

  /// Sets the flags that were given, and returns the operands. None if the command is not to run, as with --help.
  /// Throws Error.
  virtual std::optional<std::vector<std::string>> parse(std::string_view help, std::vector<Flag> flags) = 0;

  /// A command gives its result by one call of either. Both throw Error.
  virtual void print(std::string_view text) = 0;
  virtual void print_json(std::string_view json) { print(json); }

  void warn(Warning warning);
  void warn(std::string_view kind, const std::vector<std::string>& messages);
  /// An error that does not end the command, such as a failed gate.
  void fail(std::string kind, std::string message, std::vector<Advice> advice = {});

  /// Says what a command has done beside giving its result: to a person in words, and to a program as an event.
  virtual void announce(std::string_view event, const Json& fields, const std::string& message) = 0;

  virtual bool shows_progress() const = 0;
  /// Any thread may call it.
  virtual void show_progress(const ProgressReport& progress) = 0;

  /// What advice is added to. A command that does not scan as it was typed may set it.
  ScanCommand scan;
  /// What a Correction starts from.
  ScanCommand typed;
  /// If the command fails, an operand of the wrong kind among these is given as the cause.
  std::vector<Operand> expected;

 protected:
  /// Throws Error.
  virtual Command choose_command() = 0;
  /// `level` is "warning" or "error".
  virtual void report(std::string_view level, const Warning& remark, std::vector<Correction> corrections) = 0;
  const Command& command() const { return command_; }

 private:
  int end_with(const Error& error, std::vector<Correction> corrections = {});
  void report_with_usable_advice(std::string_view level, Warning remark, std::vector<Correction> corrections = {});

  Command command_;
};

/// The command that scans these sources with these options.
ScanCommand command_for(std::vector<std::string> sources, const Options& options);

/// The one that is running.
FrontEnd& front_end();

/// Each returns the exit code. The words are those after "pixstat".
int run_command_line(const std::vector<std::string>& words);
int run_request(const std::string& path);
/// Prints the table of commands and flags that docs/command-line.md describes.
int describe_commands();

}  // namespace pixstat::inline client
