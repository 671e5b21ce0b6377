#include "core/release/statement.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace pixstat {

std::string Statement::text() const {
  if (!applied) return "that normalization is switched off";
  const auto shown = [](const Numbers& numbers) { return numbers.empty() ? "unstated" : brief(numbers); };
  const std::string values = !scale        ? ""
                             : *scale == 1 ? ", for values as stored"
                                           : fmt::format(", for values / {:.6g}", *scale);
  const std::string origin =
      defaulted.empty() ? "" : fmt::format(" (its loader's default {})", fmt::join(defaulted, " and "));
  return fmt::format("mean {}, std {}{}{}", shown(mean), shown(std), values, origin);
}

Statement statement_of(std::string where, const Normalization& normalization) {
  const double scale = normalization.scale;
  return {std::move(where), normalization.mean(scale), normalization.std(scale), scale, true, normalization};
}

double tolerance_for(double value, double std, double part) {
  return std > 0 ? part * std : 5e-6 * std::abs(value);
}

bool agree(const Statement& a, const Statement& b, double unit, double tolerance) {
  if (a.applied != b.applied) return false;
  const size_t channels = std::max({a.mean.size(), a.std.size(), b.mean.size(), b.std.size()});
  const auto fits = [&](const Numbers& numbers) { return numbers.size() <= 1 || numbers.size() == channels; };
  if (!fits(a.mean) || !fits(a.std) || !fits(b.mean) || !fits(b.std)) return false;
  // NaN for a missing number, which then never counts as different.
  const auto stored = [&](const Statement& statement, const Numbers& numbers, size_t i) {
    return numbers.empty() ? NAN : numbers[i % numbers.size()] * statement.scale.value_or(unit);
  };
  for (size_t i = 0; i < channels; ++i) {
    const double min_std = std::fmin(stored(a, a.std, i), stored(b, b.std, i));
    const double mean = stored(a, a.mean, i);
    if (std::abs(mean - stored(b, b.mean, i)) > tolerance_for(mean, min_std, tolerance)) return false;
    // A record's std of 0 is written as 1 everywhere else.
    if (min_std > 0 && std::abs(stored(a, a.std, i) - stored(b, b.std, i)) > tolerance * min_std) return false;
  }
  return true;
}

Numbers numbers_in(const Json& json) {
  if (json.is_null()) return {};
  if (!json.is_array()) return {json.get<double>()};
  Numbers numbers;
  for (const Json& element : json) {
    const Numbers inner = element.is_array() ? numbers_in(element) : Numbers{element.get<double>()};
    numbers.insert(numbers.end(), inner.begin(), inner.end());
  }
  return numbers;
}

}  // namespace pixstat
