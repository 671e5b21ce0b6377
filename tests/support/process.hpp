#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "core/base/file.hpp"
#include "tests/support/scratch.hpp"

namespace pixstat::test {

struct Finished {
  /// The exit code, or minus the signal.
  int code;
  std::string out;
  std::string err;
};

/// The real pixstat binary. Its standard input is a pipe that stays open and empty.
class Process {
 public:
  explicit Process(std::vector<std::string> arguments, const std::string& token = "");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  std::string first_line() const;
  /// Returns once the process has taken these bytes from its standard input.
  void feed(std::string_view bytes) const;
  /// Sends the signal first, if there is one.
  Finished finish(int signal = 0);

 private:
  Scratch scratch_;
  int input_ = -1;
  pid_t id_ = 0;
};

inline Finished run(std::vector<std::string> arguments, const std::string& token = "") {
  return Process(std::move(arguments), token).finish();
}

}  // namespace pixstat::test
