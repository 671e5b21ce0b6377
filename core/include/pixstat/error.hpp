#pragma once

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace pixstat::inline base {

/// Why there is no result. The command line makes an exit code of it, and the server a status.
enum class Failure { usage, not_found, forbidden, data, cancelled, busy, internal };

inline constexpr std::array<std::string_view, 7> failure_names{"usage",     "not_found", "forbidden", "data",
                                                               "cancelled", "busy",      "internal"};

inline std::string_view name_of(Failure failure) {
  return failure_names.at(static_cast<size_t>(failure));
}

/// One way to resolve an error or a warning: the same scan with other options.
struct Advice {
  /// Names with underscores, and values as on the command line. A value replaces the scan's own, or adds to them if the
  /// option repeats. An empty value takes the option away.
  std::vector<std::pair<std::string, std::string>> options;
  /// What that scan would count, such as "6 channels".
  std::string note;

  static auto fields(auto& self) { return std::tie(self.options, self.note); }
};

/// Ends the whole command or request. The message names the thing and the fault, and any next step that is no advice.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message) : std::runtime_error(message), failure_(failure) {}
  Error(Failure failure, const std::string& message, std::vector<Advice> advice)
      : std::runtime_error(message),
        failure_(failure),
        advice_(std::make_shared<std::vector<Advice>>(std::move(advice))) {}

  Failure failure() const { return failure_; }
  /// Alternatives, the likeliest first.
  std::vector<Advice> advice() const { return advice_ ? *advice_ : std::vector<Advice>(); }

 private:
  Failure failure_;
  /// Shared, so that copying an exception cannot throw.
  std::shared_ptr<const std::vector<Advice>> advice_;
};

/// Why an image was left out.
enum class ProblemKind { truncated, corrupt, not_an_image, unsupported, too_large, unreadable, mismatch };

inline constexpr std::array<std::string_view, 7> problem_kind_names{
    "truncated", "corrupt", "not_an_image", "unsupported", "too_large", "unreadable", "mismatch"};

inline std::string_view name_of(ProblemKind kind) {
  return problem_kind_names.at(static_cast<size_t>(kind));
}

}  // namespace pixstat::inline base
