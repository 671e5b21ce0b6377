#include "core/base/advice.hpp"

#include <algorithm>

namespace pixstat::inline base {

Advice with_globs(const std::string& option, const std::vector<std::string>& globs, std::string note) {
  Advice advice{.note = std::move(note)};
  for (const std::string& glob : globs) advice.options.emplace_back(option, glob);
  return advice;
}

Advice without_option(std::string_view option) {
  return {{{std::string(option), ""}}, "without the option " + std::string(option)};
}

void blame_option(std::string_view option, const std::function<void()>& work) try {
  work();
} catch (const Error& error) {
  if (option.empty() || error.failure() > Failure::data || !error.advice().empty()) throw;
  throw Error(error.failure(), error.what(), {without_option(option)});
}

std::vector<std::string> excluded_by(const std::vector<Advice>& advice) {
  std::vector<std::string> globs;
  for (const Advice& each : advice) {
    const auto excludes = [](const auto& option) { return option.first == "exclude" && !option.second.empty(); };
    if (!std::ranges::all_of(each.options, excludes)) continue;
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
