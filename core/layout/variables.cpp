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

void name_variables(std::vector<Cell>& cells) {
  Words plain;
  for (const Cell& cell : cells) {
    if (cell.key->array && cell.key->array->level.empty()) plain.insert(cell.key->array->variable);
  }
  for (Cell& cell : cells) {
    if (!cell.key->array) continue;
    const auto& [variable, level] = *cell.key->array;
    cell.variable = channel_of_level(variable, level);
    // ERA5 has u100 for the wind at 100 metres, beside u at 100 hectopascals.
    while (!level.empty() && plain.contains(cell.variable)) cell.variable.insert(variable.size(), "_");

    const auto& known = cell.found->evidence->variable.values();
    Assignment& given = cell.placed.assignment;
    if (!cell.key->given.assignment || given.role != Role::images || known.empty() || known.begin()->grid.empty())
      continue;
    given.role = Role::channel;
    given.series = given.channel = cell.variable;
  }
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

bool is_field(const PathFamily& family) {
  if (!is_measured(family)) return false;
  const std::vector<std::string>& axes = variable_in(family)->dimensions;
  return is_map(axes) || std::ranges::any_of(axes, is_time_dimension);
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
