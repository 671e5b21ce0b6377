#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pixstat::inline stats {

/// How often each value occurs, for values of any size. They are exact until there are too many distinct ones. Then
/// they are cut towards zero, to the finest step at which few enough remain, but never to fewer than 12 significant
/// bits. The step depends only on which values there are, so counts add up to the same in any order.
class ValueCounts {
 public:
  /// Enough for a step of about a thousandth of the std, and for every 16-bit integer under a few rescales.
  static constexpr uint32_t max_float_values = 48 << 10;
  static constexpr uint32_t max_integer_values = 256 << 10;

  explicit ValueCounts(uint32_t max_values = max_integer_values);
  ValueCounts(const ValueCounts& other);
  ValueCounts(ValueCounts&& other) noexcept;
  ValueCounts& operator=(ValueCounts other) noexcept;
  ~ValueCounts();

  /// `value` must be finite.
  void add(double value, uint64_t count = 1);
  void merge(const ValueCounts& other);
  /// Declares that its values were rounded to 11 significant bits before they were added.
  void mark_as_rounded();

  size_t size() const;
  bool empty() const { return size() == 0; }
  /// Rising.
  std::vector<std::pair<double, uint64_t>> counts() const;
  /// The most by which a value of up to this size was moved. 0 while they are exact.
  double error_at(double size) const;

  /// Varints: the limit, the step's exponent, and for each value the distance of its bits from the last one's and its
  /// count.
  std::string compressed() const;
  /// Throws a std::exception for anything else.
  static ValueCounts from_compressed(std::string_view bytes);
  bool operator==(const ValueCounts& other) const { return compressed() == other.compressed(); }

 private:
  struct Table;

  void coarsen();
  void set_exponent(int exponent);

  uint32_t max_values_;
  /// The step is 2 to this power.
  int exponent_;  // NOLINT(modernize-use-default-member-init): its first value is in the source file
  /// The values whose precision the step decides, which are those that the limit is for.
  size_t stepped_values_ = 0;
  /// Null while it is empty.
  std::unique_ptr<Table> table_;
};

}  // namespace pixstat::inline stats
