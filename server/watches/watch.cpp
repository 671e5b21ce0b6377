#include "server/watches/watch.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "core/base/text.hpp"

namespace pixstat::inline watches {

Verdict Verdict::of(const Json& verdict) {
  if (verdict.is_null()) return {};
  Verdict read{json_text(verdict), verdict.at("ok") != true, verdict.at("images").at(1)};
  read.is_open = read.has_failed || verdict.value("undecided", false);
  for (const Json& shift : verdict.at("shift")) {
    if (shift.is_number() && std::isfinite(shift.get<double>()))
      read.shift = std::max(read.shift, std::abs(shift.get<double>()));
  }
  return read;
}

Json Verdict::parsed() const {
  return json.empty() ? Json() : Json::parse(json);
}

std::string_view Watch::status() const {
  if (error) return "error";
  if (succeeded_ms == 0) return "waiting";
  return whole.has_failed || new_files.has_failed ? "failed" : "ok";
}

std::chrono::seconds parse_interval(std::string_view text, std::string_view shown_name) {
  constexpr std::string_view units = "smhd";
  constexpr std::array<double, 4> seconds_in{1, 60, 3600, 86'400};
  const size_t unit = text.empty() ? std::string_view::npos : units.find(text.back());
  const bool has_unit = unit != std::string_view::npos;
  const double seconds = parse_number<double>(trimmed(text.substr(0, text.size() - (has_unit ? 1 : 0)))).value_or(0) *
                         seconds_in.at(has_unit ? unit : 0);
  if (seconds >= 1 && seconds <= 365 * seconds_in.back()) return std::chrono::seconds(std::llround(seconds));
  throw Error(Failure::usage, fmt::format("{} takes a time from 1s to 365d, such as 15m or 6h, not '{}'", shown_name,
                                          printable(text.substr(0, 80))));
}

}  // namespace pixstat::inline watches
