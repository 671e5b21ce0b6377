#pragma once

#include "core/base/inventory.hpp"
#include "core/formats/chunked/coordinates.hpp"

namespace pixstat::inline formats {

/// What the names and the coordinates of their axes say of a file's arrays.
class NamedAxes {
 public:
  /// `path` is the file's. The other two must outlive it.
  NamedAxes(Coordinates& coordinates, std::string path, const ReadOptions& options);

  /// As `letters_of_dimensions` gives them, with the help of the coordinates. They may have a '?'.
  std::string letters_of(const ChunkedArray& array);
  /// `decide_axes`, with those letters. Each level is a unit, so its axis is an N.
  AxesOrUnread decide(const ChunkedArray& array, ArrayFacts facts, const ReadOptions& options);
  /// Which steps --where takes, and what they are called. A variable that is `alone` in its file may have its level in
  /// a coordinate without an axis. Throws Error.
  ArraySteps steps_of(const ChunkedArray& array, const ArrayAxes& axes, bool is_alone, Inventory& inventory);

 private:
  void select(const ChunkedArray& array, ArraySteps& steps, Inventory& inventory);
  std::vector<std::string> labels_along(const ChunkedArray& array, size_t axis);
  void name_channels(const ChunkedArray& array, size_t axis, bool are_levels, ArraySteps& steps);
  /// Empty if it has none.
  std::string level_without_axis(const ChunkedArray& array);
  Error refusal(const ChunkedArray& array, Failure failure, std::string_view why) const;

  Coordinates& coordinates_;
  std::string path_;
  const ReadOptions& options_;
  std::map<std::string, std::vector<Condition>> conditions_;
};

}  // namespace pixstat::inline formats
