#include "core/conventions/calendars.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>
#include <stdexcept>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline conventions {
namespace {

constexpr int64_t seconds_in_day = 86'400;
constexpr std::string_view since = " since ";

int64_t floor_divided(int64_t number, int64_t by) {
  return number / by - (number % by < 0 ? 1 : 0);
}

double seconds_in(std::string_view unit, bool has_equal_months) {
  constexpr std::array<std::pair<double, std::string_view>, 7> units{{{seconds_in_day, "days day d"},
                                                                      {3600, "hours hour hrs hr h"},
                                                                      {60, "minutes minute mins min"},
                                                                      {1, "seconds second secs sec s"},
                                                                      {1e-3, "milliseconds millisecond ms"},
                                                                      {1e-6, "microseconds microsecond us"},
                                                                      {1e-9, "nanoseconds nanosecond ns"}}};
  for (const auto& [seconds, names] : units) {
    if (is_one_of(unit, names)) return seconds;
  }
  if (has_equal_months && is_one_of(unit, "months month")) return 30 * seconds_in_day;
  throw std::invalid_argument(fmt::format("counts in '{}', but only days and shorter units have a fixed length", unit));
}

}  // namespace

bool are_time_units(std::string_view units) {
  return lower_case(units).find(since) != std::string::npos;
}

TimeScale::Calendar TimeScale::calendar_named(std::string_view name) {
  if (name.empty() || is_one_of(name, "standard gregorian")) return Calendar::standard;
  if (is_one_of(name, "proleptic_gregorian")) return Calendar::gregorian;
  if (is_one_of(name, "noleap 365_day")) return Calendar::no_leap;
  if (is_one_of(name, "360_day")) return Calendar::of_360_days;
  throw std::invalid_argument(fmt::format(
      "has the calendar '{}'; the supported ones are standard, proleptic_gregorian, noleap and 360_day", name));
}

int64_t TimeScale::days_before(int64_t year, int64_t month, Calendar calendar) {
  if (calendar == Calendar::of_360_days) return 360 * year + 30 * (month - 1);
  constexpr std::array<int64_t, 12> starts{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  const int64_t days = 365 * year + starts.at(static_cast<size_t>(month - 1));
  if (calendar == Calendar::no_leap) return days;
  const int64_t februaries = month > 2 ? year : year - 1;
  // The two calendars agree in the third century.
  const int64_t dropped =
      calendar == Calendar::julian ? 2 : floor_divided(februaries, 100) - floor_divided(februaries, 400);
  return days + floor_divided(februaries, 4) - dropped;
}

int64_t TimeScale::day_number(int64_t year, int64_t month, int64_t day) const {
  const bool is_julian = calendar_ == Calendar::standard && std::tuple(year, month, day) < std::tuple(1582, 10, 15);
  return days_before(year, month, is_julian ? Calendar::julian : calendar_) + day - 1;
}

TimeScale::TimeScale(std::string_view units, std::string_view calendar) : calendar_(calendar_named(trimmed(calendar))) {
  static const RE2 pattern(R"(\s*(\w+) +since +(-?\d{1,6})(?:-(\d\d?))?(?:-(\d\d?))?)"
                           R"((?:[t ] *(\d\d?)(?::(\d\d?))?(?::(\d\d?(?:\.\d*)?))?)?)"
                           R"( *(?:z|utc|gmt|([+-]?)(\d\d?)(?::?(\d\d))?)?\s*)");
  std::array<std::string, 10> parts;
  const bool is_valid =
      std::apply([&](auto&... part) { return RE2::FullMatch(lower_case(units), pattern, &part...); }, parts);
  const auto& [unit, year, month, day, hour, minute, second, zone_sign, zone_hour, zone_minute] = parts;
  const auto whole = [](const std::string& text) { return parse_number<int64_t>(text).value_or(1); };
  const auto real = [](const std::string& text) { return parse_number<double>(text).value_or(0); };
  if (!is_valid || whole(month) < 1 || whole(month) > 12)
    throw std::invalid_argument(fmt::format("has the units '{}', which are not like 'days since 2000-01-01'", units));

  seconds_in_unit_ = seconds_in(unit, calendar_ == Calendar::of_360_days);
  const double zone = (zone_sign == "-" ? -1 : 1) * (3600 * real(zone_hour) + 60 * real(zone_minute));
  origin_seconds_ = static_cast<double>(day_number(whole(year), whole(month), whole(day)) * seconds_in_day) +
                    3600 * real(hour) + 60 * real(minute) + real(second) - zone;
}

std::optional<CivilTime> TimeScale::time_at(double number) const {
  const double seconds = origin_seconds_ + number * seconds_in_unit_;
  if (!(std::abs(seconds) < 1e14)) return std::nullopt;
  const int64_t rounded = std::llround(seconds);
  const int64_t days = floor_divided(rounded, seconds_in_day);
  const int64_t rest = rounded - days * seconds_in_day;

  const bool is_julian = calendar_ == Calendar::standard && days < day_number(1582, 10, 15);
  const Calendar calendar = is_julian ? Calendar::julian : calendar_;
  int64_t year = floor_divided(400 * days, days_before(400, 1, calendar) - days_before(0, 1, calendar)) + 1;
  while (days_before(year, 1, calendar) > days) --year;
  int64_t month = 12;
  while (days_before(year, month, calendar) > days) --month;
  return CivilTime{
      {year, month, days - days_before(year, month, calendar) + 1, rest / 3600, rest / 60 % 60, rest % 60}};
}

}  // namespace pixstat::inline conventions
