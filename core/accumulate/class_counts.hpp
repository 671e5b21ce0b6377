#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace pixstat::inline accumulate {

/// A label's value as one number. Colours come after all numbers.
using ClassCode = int64_t;

/// The largest size of a number that is a class. Readers of JSON would round a larger one.
inline constexpr double max_class_number = 0x1p53;

inline ClassCode code_of_color(uint16_t red, uint16_t green, uint16_t blue) {
  return ClassCode{1} << 62 | ClassCode{red} << 32 | ClassCode{green} << 16 | blue;
}
/// One number, or red, green and blue.
std::vector<int64_t> value_of_code(ClassCode code);

struct ClassSums {
  ClassCode code = 0;
  uint64_t pixels = 0;
  /// The units that have it, and all of their pixels.
  uint64_t images = 0;
  uint64_t pixels_of_images = 0;

  bool operator==(const ClassSums&) const = default;
};

/// Why some units have no classes. Of several causes, the last of these is kept.
enum class NoClasses : uint8_t { none, too_many, fractions, bands, picture };

/// How often each value occurs in any number of units. Its size is bounded.
struct ClassCounts {
  /// By their codes. Empty once there is a refusal.
  std::vector<ClassSums> values;
  NoClasses refusal = NoClasses::none;
  /// The first of the units' paths, which may tell of a dataset's habits.
  std::string first_path;

  bool is_refused() const { return refusal != NoClasses::none; }
  void refuse(NoClasses cause);
  /// Returns its place in `values`. Past the limit of classes, it refuses instead.
  size_t add(const ClassSums& sums);
  void offer_path(const std::string& path);
  void merge(const ClassCounts& other);

  static auto fields(auto& self) { return std::tie(self.values, self.refusal, self.first_path); }
};

}  // namespace pixstat::inline accumulate
