#include "core/accumulate/class_counts.hpp"

#include <algorithm>

#include "core/base/limits.hpp"

namespace pixstat::inline accumulate {

std::vector<int64_t> value_of_code(ClassCode code) {
  if (code < code_of_color(0, 0, 0)) return {code};
  return {code >> 32 & UINT16_MAX, code >> 16 & UINT16_MAX, code & UINT16_MAX};
}

void ClassCounts::refuse(NoClasses cause) {
  refusal = std::max(refusal, cause);
  if (is_refused()) values = std::vector<ClassSums>();
}

size_t ClassCounts::add(const ClassSums& sums) {
  if (is_refused()) return 0;
  const auto at = std::ranges::lower_bound(values, sums.code, {}, &ClassSums::code);
  const auto place = static_cast<size_t>(at - values.begin());
  if (at != values.end() && at->code == sums.code) {
    at->pixels += sums.pixels;
    at->images += sums.images;
    at->pixels_of_images += sums.pixels_of_images;
  } else if (values.size() < limits::classes) {
    values.insert(at, sums);
  } else {
    refuse(NoClasses::too_many);
  }
  return place;
}

void ClassCounts::offer_path(const std::string& path) {
  if (!path.empty() && (first_path.empty() || path < first_path)) first_path = path;
}

void ClassCounts::merge(const ClassCounts& other) {
  refuse(other.refusal);
  for (const ClassSums& sums : other.values) add(sums);
  offer_path(other.first_path);
}

}  // namespace pixstat::inline accumulate
