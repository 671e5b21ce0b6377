#include "core/layout/variables.hpp"

#include <algorithm>

#include "core/base/path.hpp"
#include "core/conventions/dimensions.hpp"
#include "core/image/kind.hpp"
#include "core/layout/channel_tokens.hpp"

namespace pixstat::inline layout {
namespace {

bool is_on_grid(const PathFamily* family) {
  const Variable* const variable = variable_in(*family);
  return variable != nullptr && !variable->grid.empty();
}

auto order_of_channel(const PathFamily& family, const std::vector<std::string>& keys) {
  const Variable* const variable = variable_in(family);
  if (variable == nullptr) return std::tuple(ptrdiff_t{0}, token_order(family.channel), ptrdiff_t{0});
  const std::vector<std::string>& levels = variable->levels;
  return std::tuple(std::ranges::find(keys, variable->name, name_in) - keys.begin(), token_order(variable->name),
                    std::ranges::find(levels, family.cells.front()->key->array->level) - levels.begin());
}

}  // namespace

std::string name_of_variable(const SeriesKey& key) {
  return key.array ? channel_of_level(key.array->variable, key.array->level) : "";
}

const Variable* variable_in(const PathFamily& family) {
  const auto& known = family.evidence.variable.values();
  return known.empty() || !family.cells.front()->key->array ? nullptr : &*known.begin();
}

bool is_measured(const PathFamily& family) {
  if (!is_on_grid(&family)) return false;
  const Variable& variable = *variable_in(family);
  const bool has_floats = family.kind && name_of(family.kind->type).starts_with("float");
  return !variable.units.empty() || !variable.levels.empty() || (!variable.dimensions.empty() && has_floats);
}

void make_channels_of_variables(const Families& counted) {
  Words names;
  for (const PathFamily* const family : counted) {
    if (is_on_grid(family)) names.insert(family->header);
  }
  for (PathFamily* const family : counted) {
    if (names.size() > 1 && is_on_grid(family)) family->channel = family->header;
  }
}

bool is_earlier_channel(const PathFamily& first, const PathFamily& second, const std::vector<std::string>& keys) {
  return order_of_channel(first, keys) < order_of_channel(second, keys);
}

}  // namespace pixstat::inline layout
