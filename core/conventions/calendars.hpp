#pragma once

#include "core/conventions/conditions.hpp"

namespace pixstat::inline conventions {

/// Whether these are the units of a time by the CF conventions, as "hours since 1900-01-01" are.
bool are_time_units(std::string_view units);

/// Turns the numbers of a CF time coordinate into times, in UTC.
class TimeScale {
 public:
  /// An empty calendar is the standard one. Throws std::invalid_argument, which names what is not supported.
  TimeScale(std::string_view units, std::string_view calendar);

  /// To the nearest second. None for NaN, and for a time millions of years away, as a fill value is.
  std::optional<CivilTime> time_at(double number) const;

 private:
  /// `standard` is Julian before 15 October 1582.
  enum class Calendar { standard, gregorian, julian, no_leap, of_360_days };

  static Calendar calendar_named(std::string_view name);
  static int64_t days_before(int64_t year, int64_t month, Calendar calendar);
  int64_t day_number(int64_t year, int64_t month, int64_t day) const;

  Calendar calendar_;
  double seconds_in_unit_ = 1;
  /// From the start of day 0.
  double origin_seconds_ = 0;
};

}  // namespace pixstat::inline conventions
