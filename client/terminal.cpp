#include "client/terminal.hpp"

#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view clear_line = "\r\x1B[K";

std::atomic<bool> shows_status = false;
std::atomic<bool> defers_interrupt = false;
std::atomic<bool> was_interrupted = false;

void write_error(std::string_view text) {
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
}

}  // namespace

bool write_if_possible(std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
}

void write_result(std::string_view text) {
  if (!write_if_possible(text))
    throw Error(Failure::data, fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

void print_remark(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  write_error(fmt::format("{}", fmt::join(lines, "\n")));
}

bool is_watched() {
  return ::isatty(STDERR_FILENO) != 0;
}

void show_status(std::string_view line) {
  winsize size{};
  // A line that wraps could not be rewritten.
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) line = line.substr(0, size.ws_col - 1U);
  if (shows_status.exchange(!line.empty()) || !line.empty()) write_error(fmt::format("{}{}", clear_line, line));
}

void exit_on_interrupt() {
  std::signal(SIGINT, [](int) {
    if (was_interrupted.exchange(true) || !defers_interrupt) exit_as_interrupted();
  });
}

void exit_as_interrupted() {
  if (shows_status) write_error(clear_line);
  ::_exit(exit_interrupted);
}

DeferredInterrupt::DeferredInterrupt() {
  defers_interrupt = true;
}

DeferredInterrupt::~DeferredInterrupt() {
  defers_interrupt = false;
  if (was_interrupted) exit_as_interrupted();
}

bool DeferredInterrupt::is_pending() {
  return was_interrupted;
}

std::string token_from_environment(const char* variable) {
  const char* const value = std::getenv(variable);
  std::string token(trimmed(value != nullptr ? value : ""));
  if (printable(token) != token) throw Error(Failure::usage, std::string(variable) + " contains a control character");
  return token;
}

}  // namespace pixstat::inline client
