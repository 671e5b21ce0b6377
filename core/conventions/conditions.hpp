#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline conventions {

/// A time in any calendar, or the period that its first fields name.
struct CivilTime {
  /// Year, month, day, hour, minute and second.
  std::array<int64_t, 6> fields{0, 1, 1, 0, 0, 0};
  size_t given = 6;

  /// A prefix of ISO 8601, such as "2018", "2018-03" or "2018-03-01T06:30". A space may stand for the T.
  static std::optional<CivilTime> parse(std::string_view text);
  std::string text() const;
};

/// One --where, such as "time<2018" or "fold=1,2".
class Condition {
 public:
  /// Throws std::invalid_argument, which says what it takes.
  explicit Condition(std::string_view text);

  const std::string& name() const { return name_; }
  /// Without spaces.
  std::string text() const;

  /// A cell of a file that has no types: as numbers or as times if both sides are such, and else as text.
  bool holds_for_text(std::string_view cell) const;
  /// `is_float32` rounds the condition's values as the number was. Throws Error for a value that is no number.
  bool holds_for_number(double number, bool is_float32 = false) const;
  /// A value is a period, so "time<=2018" takes all of that year. Throws Error for a value that is no time.
  bool holds_for_time(const CivilTime& time) const;

 private:
  template <class Compare>
  bool holds(Compare order_to) const;

  std::string name_;
  std::string operator_;
  std::vector<std::string> values_;
};

}  // namespace pixstat::inline conventions
