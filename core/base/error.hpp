#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pixstat {

/// Why there is no result. The command line makes an exit code of it, and the server a status.
enum class Failure { usage, not_found, forbidden, data, cancelled, busy, internal };

/// Ends the whole command or request. The message names the thing, the fault and the next step.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message) : std::runtime_error(message), failure_(failure) {}
  Failure failure() const { return failure_; }

 private:
  Failure failure_;
};

inline Error cancelled() {
  return {Failure::cancelled, "the scan was cancelled"};
}

enum class ProblemKind { truncated, corrupt, not_an_image, unsupported, too_large, unreadable, mismatch };

inline constexpr std::array<std::string_view, 7> problem_kind_names{
    "truncated", "corrupt", "not_an_image", "unsupported", "too_large", "unreadable", "mismatch"};

inline std::string_view name_of(ProblemKind kind) {
  return problem_kind_names.at(static_cast<size_t>(kind));
}

/// Costs one image, which is then left out whole and named.
class BadImage : public std::runtime_error {
 public:
  BadImage(ProblemKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ProblemKind kind() const { return kind_; }

 private:
  ProblemKind kind_;
};

/// For what needs more memory than a limit, of whole GiB, allows.
inline BadImage too_many_bytes(const std::string& what, uint64_t limit) {
  return {ProblemKind::too_large, what + " may take at most " + std::to_string(limit >> 30) + " GiB of memory"};
}

}  // namespace pixstat
