#pragma once

#include <optional>

#include "client/correction.hpp"

namespace pixstat::inline client {

/// A path that a command was given, and what the command takes there.
struct Operand {
  enum class Takes { source, document, release, document_or_release, document_or_source };

  std::string path;
  Takes takes;
  /// The command could take it with --list instead.
  bool may_be_list = false;
};

/// Whether it is a file that begins as the result of a scan does.
bool begins_as_document(const std::string& path);

/// `known` is the one of the two that was recognized as `noun`.
CommandError swapped_operands(const std::string& first, const std::string& second, const std::string& known,
                              std::string_view noun, const ScanCommand& typed);

/// The cause of `error`, if operands are swapped or one is plainly something else. Their kinds are only guessed, so
/// this is asked only once the command has failed.
std::optional<CommandError> wrong_operand(const Error& error, const std::vector<Operand>& operands,
                                          const ScanCommand& typed);

/// Throws the Error for a wrong number of operands. If there is just one more than `wanted` while `missing_flag` is not
/// empty, the last is offered as that flag's value.
[[noreturn]] void refuse_operands(const std::string& message, const std::vector<std::string>& operands, size_t wanted,
                                  const std::string& missing_flag);

}  // namespace pixstat::inline client
