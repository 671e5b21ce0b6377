#pragma once

#include <sys/types.h>

#include "core/formats/helper/helper.hpp"
#include "core/formats/helper/protocol.hpp"

namespace pixstat::inline formats {

/// A helper has died, hung or broken the protocol, which may or may not be the fault of its file.
class HelperStopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A running helper, for one thread at a time. The destructor kills it.
class HelperProcess {
 public:
  explicit HelperProcess(const HelperProgram& to_start);
  HelperProcess(const HelperProcess&) = delete;
  HelperProcess& operator=(const HelperProcess&) = delete;
  ~HelperProcess() { stop(); }

  /// Waits until the helper has started, and checks its version.
  void await_hello(PixelSink& sink);
  void send(const protocol::Message& message) const { protocol::send(*socket_, message); }
  /// Polls `sink` while it waits. Throws HelperStopped if the helper dies or stays silent, and Shortage if it lacks
  /// memory.
  protocol::Message receive(PixelSink& sink);
  /// Whether a message, or the end of the socket, arrives within `timeout`.
  bool is_readable(std::chrono::milliseconds timeout) const;
  bool has_started() const { return has_started_; }
  /// `what` completes the sentence "the helper process ...".
  HelperStopped failure(std::string_view what) const;

  HelperProgram program;
  protocol::SharedMemory input;
  protocol::SharedMemory output;

 private:
  void await_message(PixelSink& sink) const;
  [[noreturn]] void throw_cause_of_exit();
  /// Returns the status from waitpid.
  int stop();
  Error not_installed(std::string_view reason) const;

  std::optional<File> socket_;
  pid_t pid_ = 0;
  bool has_started_ = false;
  /// How many processes the kernel had killed for want of memory when this one started.
  uint64_t earlier_oom_kills_;
};

}  // namespace pixstat::inline formats
