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

/// Whether pandas reads this text as a missing value.
bool is_null_cell(std::string_view cell);
/// True is 1, and false is 0. It holds any integer of 64 bits exactly.
std::optional<long double> number_in_cell(std::string_view cell);

/// One --where, such as "time<2018" or "fold=1,2".
class Condition {
 public:
  /// Throws std::invalid_argument, which says what it takes.
  explicit Condition(std::string_view text);

  const std::string& name() const { return name_; }
  /// Without spaces.
  std::string text() const;

  /// A cell as text: as numbers or as times if both sides are such, and else as text. A null is neither more nor less
  /// than any value, and text is neither more nor less than a number.
  bool holds_for_text(std::string_view cell) const;
  /// False only if that holds for no cell from `low` to `high`. With `is_text`, those are bounds in the order of bytes.
  bool may_hold_between(std::string_view low, std::string_view high, bool is_text) const;
  /// For a column of numbers, which may have nulls. Throws Error for a value that is neither.
  void require_numbers() const;
  /// Puts its number in place of each value that is a class's name. Throws Error for other text.
  void number_classes(const std::vector<std::string>& names);
  /// `is_float32` rounds the condition's values as the number was. Throws Error for a value that is no number.
  bool holds_for_number(double number, bool is_float32 = false) const;
  /// A value is a period, so "time<=2018" takes all of that year. Throws Error for a value that is no time.
  bool holds_for_time(const CivilTime& time) const;

 private:
  template <class Compare>
  bool holds(Compare order_to) const;
  [[noreturn]] void refuse_as_number(const std::string& value) const;

  std::string name_;
  std::string operator_;
  std::vector<std::string> values_;
};

}  // namespace pixstat::inline conventions
