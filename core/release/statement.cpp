#include "core/release/statement.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/export/decoders.hpp"

namespace pixstat::inline release {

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

std::string Statement::place() const {
  if (line > 0) return fmt::format("{}:{}", where, line);
  if (!key.empty()) return fmt::format("{} ({})", where, key);
  return input.empty() ? where : fmt::format("{} (input {})", where, input);
}

bool Statement::is_for(std::string_view name) const {
  if (input.empty() || name.empty() || input == name) return true;
  const std::vector<std::string> wanted = words_of(name);
  const std::vector<std::string> own = words_of(input);
  return !key.empty() && std::search(own.begin(), own.end(), wanted.begin(), wanted.end()) != own.end();
}

double Statement::likely_scale(double unit) const {
  return scale.value_or(are_stored_units(mean, std) ? 1 : unit);
}

bool Statement::is_for_bytes() const {
  if (takes == Takes::bytes || decoder != Decoder::any_depth || likely_scale(255) == 255) return true;
  const auto is_byte = [](double number) { return number >= 0 && number <= 255; };
  // Our layer has a scale of 255 for them.
  return (takes == Takes::unknown || takes == Takes::floats) && likely_scale(255) == 1 && mean.size() == 3 &&
         are_stored_units(mean, std) && std::ranges::all_of(mean, is_byte);
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words{""};
  for (size_t i = 0; i < name.size(); ++i) {
    const auto c = static_cast<unsigned char>(name[i]);
    const bool is_hump = i > 0 && std::isupper(c) != 0 && std::islower(static_cast<unsigned char>(name[i - 1])) != 0;
    if (std::isalnum(c) == 0 || is_hump) words.emplace_back();
    if (std::isalnum(c) != 0) words.back() += static_cast<char>(std::tolower(c));
  }
  std::erase(words, "");
  return words;
}

Statement statement_of(std::string where, const Normalization& normalization) {
  const double scale = normalization.scale;
  return {.where = std::move(where),
          .mean = normalization.mean(scale),
          .std = normalization.std(scale),
          .scale = scale,
          .record = normalization,
          .by = AppliedBy::record,
          .input = normalization.input};
}

double tolerance_for(double value, double std, double part) {
  return std > 0 ? part * std : 5e-6 * std::abs(value);
}

bool agree(const Statement& a, const Statement& b, double unit, double tolerance) {
  if (a.applied != b.applied) return false;
  // Floats in memory may stand for 8-bit images.
  for (const auto& [one, other] : {std::pair(&a, &b), {&b, &a}}) {
    const bool has_two_readings = one->record && one->record->memory_floats == MemoryFloats::zero_to_one;
    if (has_two_readings && agree(statement_of("", as_images(*one->record)), *other, 255, tolerance)) return true;
  }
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

}  // namespace pixstat::inline release
