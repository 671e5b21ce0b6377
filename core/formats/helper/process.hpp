#pragma once

#include <sys/types.h>

#include "core/formats/helper/helper.hpp"
#include "core/formats/helper/protocol.hpp"

namespace pixstat {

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
  /// Polls `sink` while it waits. Throws BadImage if the helper dies or stays silent.
  protocol::Message receive(PixelSink& sink);
  /// Whether a message, or the end of the socket, arrives within `timeout`.
  bool is_readable(std::chrono::milliseconds timeout) const;
  /// `what` completes the sentence "the helper process ...".
  BadImage failure(std::string_view what) const;

  HelperProgram program;
  protocol::SharedMemory input;
  protocol::SharedMemory output;

 private:
  /// Returns the status from waitpid.
  int stop();
  Error not_installed(std::string_view reason) const;

  std::optional<File> socket_;
  pid_t pid_ = 0;
  bool has_started_ = false;
};

}  // namespace pixstat
