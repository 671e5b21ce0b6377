#include "core/base/blockers.hpp"

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {

Error blocked_by(std::string_view within, const std::string& message) {
  if (within.empty()) return {Failure::data, message};
  return {Failure::data, message, {glob_escaped(within)}};
}

bool Blockers::add(const Error& error) {
  const std::vector<std::string> globs = error.exclude();
  if (globs.empty() || exclude_.size() >= limits::listed_blockers) return false;
  if (std::ranges::count(exclude_, globs.front()) > 0) return true;
  lines_ += (empty() ? "" : "\n") + std::string(error.what());
  exclude_.insert(exclude_.end(), globs.begin(), globs.end());
  return true;
}

Error Blockers::joined() const {
  return {Failure::data, lines_, exclude_};
}

Error Blockers::with_advice(bool is_complete) const {
  std::string message = lines_;
  if (exclude_.size() > 1) {
    message += "\nto scan without these " + count_of(exclude_.size(), "file") + ", add";
    for (const std::string& glob : exclude_) message += " --exclude " + printable(shell_quoted(glob));
    if (!is_complete) message += "\nthe scan stopped here, so there may be more such files";
  }
  return {Failure::data, message, exclude_};
}

}  // namespace pixstat::inline base
