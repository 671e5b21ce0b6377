#include "core/base/blockers.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {

Error blocked_by(std::string_view within, const std::string& message) {
  if (within.empty()) return {Failure::data, message};
  return {Failure::data, message, {with_globs("exclude", {glob_escaped(within)}, "without this file")}};
}

bool Blockers::add(const Error& error) {
  const std::vector<std::string> globs = excluded_by(error.advice());
  if (globs.empty() || exclude_.size() >= limits::listed_blockers) return false;
  if (std::ranges::count(exclude_, globs.front()) > 0) return true;
  lines_.emplace_back(error.what());
  exclude_.insert(exclude_.end(), globs.begin(), globs.end());
  return true;
}

Error Blockers::joined(bool is_complete) const {
  std::vector<Advice> advice = answers_;
  advice.resize(std::min(advice.size(), max_commands - 1));
  advice.push_back(with_globs("exclude", exclude_, "without " + count_of(exclude_.size(), "file")));
  const bool may_be_more = !is_complete && exclude_.size() > 1;
  return {Failure::data,
          fmt::format("{}{}", fmt::join(lines_, "\n"),
                      may_be_more ? "\nthe scan stopped here, so there may be more such files" : ""),
          std::move(advice)};
}

Error Blockers::joined(const Error& question, bool is_complete) const {
  if (empty()) return question;
  Blockers all = *this;
  for (const std::string_view line : split(question.what(), '\n')) all.lines_.emplace_back(line);
  std::ranges::sort(all.lines_);
  all.answers_ = question.advice();
  // One exclusion of all the named files takes the place of the question's own.
  const auto own = all.answers_.empty() ? std::vector<std::string>() : excluded_by({all.answers_.back()});
  if (!own.empty()) all.answers_.pop_back();
  all.exclude_.insert(all.exclude_.end(), own.begin(), own.end());
  return all.joined(is_complete);
}

}  // namespace pixstat::inline base
