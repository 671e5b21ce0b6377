#include "core/scan/current_file.hpp"

#include <csignal>

#include "core/base/bytes.hpp"

namespace pixstat {
namespace {

thread_local const CurrentFile* innermost = nullptr;

/// Where a handler runs when the fault is that the thread's own stack is full.
class SignalStack {
 public:
  SignalStack() {
    stack_t present{};
    ::sigaltstack(nullptr, &present);
    if ((present.ss_flags & SS_DISABLE) == 0) return;  // A sanitizer's.
    memory_.resize(size_t{64} << 10);
    const stack_t ours{.ss_sp = memory_.data(), .ss_size = memory_.size()};
    ::sigaltstack(&ours, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (memory_.size() > 0) ::sigaltstack(&none, nullptr);
  }

 private:
  Buffer memory_;
};

}  // namespace

CurrentFile::CurrentFile(std::string_view tag, std::string_view file) : scan(tag), path(file), outer_(innermost) {
  if (!tag.empty()) thread_local const SignalStack stack;
  innermost = this;
}

CurrentFile::~CurrentFile() {
  innermost = outer_;
}

const CurrentFile* CurrentFile::current() {
  return innermost;
}

}  // namespace pixstat
