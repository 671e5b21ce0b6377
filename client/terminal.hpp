#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pixstat {

inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_interrupted = 130;

/// To standard output. Throws Error if it cannot be written whole.
void print_result(std::string_view text);
/// To standard error, with any control characters but newlines made visible.
void print_remark(std::string_view text);

void print_warnings(const std::vector<std::string>& warnings);

/// Whether standard error is a terminal.
bool is_watched();
/// Rewrites the terminal's last line, or with no text clears it.
void show_status(std::string_view line);

/// From here on, Ctrl-C ends the process at once, whatever it is waiting for.
void exit_on_interrupt();

[[noreturn]] void exit_as_interrupted();

/// While one lives, the first Ctrl-C is only noted.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();

  static bool has_come();
};

/// PIXSTAT_TOKEN, or empty.
std::string token_from_environment();

}  // namespace pixstat
