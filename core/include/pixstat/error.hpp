#pragma once

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline base {

/// Why there is no result. The command line makes an exit code of it, and the server a status.
enum class Failure { usage, not_found, forbidden, data, cancelled, busy, internal };

/// Ends the whole command or request. The message names the thing, the fault and the next step.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message) : std::runtime_error(message), failure_(failure) {}
  Error(Failure failure, const std::string& message, std::vector<std::string> exclude)
      : std::runtime_error(message),
        failure_(failure),
        exclude_(std::make_shared<std::vector<std::string>>(std::move(exclude))) {}

  Failure failure() const { return failure_; }
  /// If single files are at fault: globs for --exclude that leave them out.
  std::vector<std::string> exclude() const { return exclude_ ? *exclude_ : std::vector<std::string>(); }

 private:
  Failure failure_;
  /// Shared, so that copying an exception cannot throw.
  std::shared_ptr<const std::vector<std::string>> exclude_;
};

/// Why an image was left out.
enum class ProblemKind { truncated, corrupt, not_an_image, unsupported, too_large, unreadable, mismatch };

inline constexpr std::array<std::string_view, 7> problem_kind_names{
    "truncated", "corrupt", "not_an_image", "unsupported", "too_large", "unreadable", "mismatch"};

inline std::string_view name_of(ProblemKind kind) {
  return problem_kind_names.at(static_cast<size_t>(kind));
}

}  // namespace pixstat::inline base
