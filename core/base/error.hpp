#pragma once

#include <cstdint>
#include <string>

#include "pixstat/error.hpp"

namespace pixstat::inline base {

inline Error cancelled() {
  return {Failure::cancelled, "the scan was cancelled"};
}

/// Costs one image, which then fails as a whole, and is named.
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

}  // namespace pixstat::inline base
