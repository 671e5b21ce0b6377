#include "core/base/advice.hpp"

#include <algorithm>

namespace pixstat::inline base {

Advice with_globs(const std::string& option, const std::vector<std::string>& globs, std::string note) {
  Advice advice{.note = std::move(note)};
  for (const std::string& glob : globs) advice.options.emplace_back(option, glob);
  return advice;
}

std::vector<std::string> excluded_by(const std::vector<Advice>& advice) {
  std::vector<std::string> globs;
  for (const Advice& each : advice) {
    if (!std::ranges::all_of(each.options, [](const auto& option) { return option.first == "exclude"; })) continue;
    globs.clear();
    for (const auto& [name, glob] : each.options) globs.push_back(glob);
  }
  return globs;
}

void add_advice(std::vector<Advice>& advice, const std::vector<Advice>& more) {
  constexpr size_t max_alternatives = 12;
  for (const Advice& each : more) {
    if (advice.size() < max_alternatives && std::ranges::count(advice, each.options, &Advice::options) == 0)
      advice.push_back(each);
  }
}

}  // namespace pixstat::inline base
