#pragma once

#include <string>
#include <string_view>

namespace pixstat::inline client {

inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_interrupted = 130;

/// To standard output. Throws Error if it cannot be written whole.
void write_result(std::string_view text);
/// The same, but it returns false instead.
bool write_if_possible(std::string_view text);
/// To standard error. Control characters other than newlines are escaped.
void print_remark(std::string_view text);

/// Whether standard error is a terminal.
bool is_watched();
/// Rewrites the terminal's last line. Empty text clears it.
void show_status(std::string_view line);

/// After this call, Ctrl-C ends the process immediately.
void exit_on_interrupt();

[[noreturn]] void exit_as_interrupted();

/// While this object exists, the first Ctrl-C is only recorded.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();

  static bool is_pending();
};

/// Empty if the variable is not set. Throws Error.
std::string token_from_environment(const char* variable);

}  // namespace pixstat::inline client
