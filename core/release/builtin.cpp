#include "core/release/builtin.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pixstat::inline release {

bool may_hold_channels(const InputShape& shape, size_t axis, size_t usual) {
  if (shape.size() < 3) return true;
  const size_t first = shape.size() == 3 ? 0 : 1;
  const size_t last = shape.size() - 1;
  if (shape.size() > 4 && axis == 2) return true;  // Frames may come before channels.
  if (axis != first && axis != last) return false;
  const auto is_small = [&](size_t index) { return shape[index] > 0 && shape[index] <= 4; };
  if (is_small(first) && is_small(last)) return axis == usual;
  return !is_small(axis == first ? last : first);
}

std::string input_shape_text(const InputShape& shape) {
  std::vector<std::string> sizes;
  for (const uint64_t size : shape) sizes.push_back(size == 0 ? "?" : std::to_string(size));
  return '(' + list_of(sizes) + ')';
}

Finding wrong_axis(const std::string& where, size_t axis) {
  return {Mistake::axis, fmt::format("{} normalizes along axis {}, which is not that of the channels; where the sizes "
                                     "happen to fit, that gives no error",
                                     where, axis)};
}

}  // namespace pixstat::inline release
