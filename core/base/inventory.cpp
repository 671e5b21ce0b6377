#include "core/base/inventory.hpp"

#include <fmt/format.h>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {
namespace {

std::string list_of_names(const Inventory::Names& names) {
  const std::string text = list_of({names.values().begin(), names.values().end()}, SIZE_MAX);
  return text.empty() ? "none" : text + (names.is_full() ? " and more" : "");
}

}  // namespace

void Inventory::add_range(const std::string& name, const Range& range) {
  Range& known = ranges.try_emplace(name, range).first->second;
  known = {std::min(known.low, range.low), std::max(known.high, range.high), known.is_selected || range.is_selected};
}

void Inventory::merge(const Inventory& other) {
  arrays.merge(other.arrays);
  keys.insert(other.keys.begin(), other.keys.end());
  coordinates.merge(other.coordinates);
  for (const auto& [name, range] : other.ranges) add_range(name, range);
  lacking.insert(other.lacking.begin(), other.lacking.end());
}

void Inventory::check(const std::vector<std::string>& wanted_keys) const {
  for (const std::string& key : wanted_keys) {
    if (arrays.values().empty() || keys.contains(key)) continue;
    std::vector<Advice> advice;
    for (const std::string& name : arrays.values()) add_advice(advice, {{{{"key", name}}, "this one alone"}});
    throw Error(Failure::data,
                printable(fmt::format("there is no array '{}'; the arrays are {}", key, list_of_names(arrays))),
                advice);
  }
  for (const std::string& name : lacking) {
    if (ranges.contains(name)) continue;
    throw Error(Failure::usage,
                printable(fmt::format("no variable has the coordinate '{}'; the coordinates are {}", name,
                                      list_of_names(coordinates))),
                {without_option("where")});
  }
  for (const auto& [name, range] : ranges) {
    if (range.is_selected) continue;
    throw Error(Failure::data,
                printable(fmt::format("the option 'where' selects nothing: {} runs from {} to {}", name,
                                      range.low.second, range.high.second)),
                {without_option("where")});
  }
}

}  // namespace pixstat::inline base
