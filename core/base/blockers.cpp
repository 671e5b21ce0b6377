#include "core/base/blockers.hpp"

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {

Error blocked_by(std::string_view within, const std::string& message, std::vector<Advice> answers) {
  if (!within.empty()) answers.push_back(with_globs("exclude", {glob_escaped(within)}, "without this file"));
  return {Failure::data, message, std::move(answers)};
}

bool Blockers::add(const Error& error) {
  std::vector<Advice> advice = error.advice();
  const std::vector<std::string> globs = excluded_by(advice);
  if (globs.empty() || exclude_.size() >= limits::listed_blockers) return false;
  if (std::ranges::count(exclude_, globs.front()) > 0) return true;
  lines_ += (empty() ? "" : "\n") + std::string(error.what());
  exclude_.insert(exclude_.end(), globs.begin(), globs.end());
  advice.pop_back();  // One exclusion of all files takes its place.
  add_advice(answers_, advice);
  return true;
}

Error Blockers::joined(bool is_complete) const {
  std::vector<Advice> advice = answers_;
  advice.push_back(with_globs("exclude", exclude_, "without " + count_of(exclude_.size(), "file")));
  const bool may_be_more = !is_complete && exclude_.size() > 1;
  return {Failure::data, lines_ + (may_be_more ? "\nthe scan stopped here, so there may be more such files" : ""),
          std::move(advice)};
}

}  // namespace pixstat::inline base
