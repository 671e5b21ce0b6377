#pragma once

#include <set>

#include "core/conventions/calendars.hpp"
#include "core/formats/chunked/chunked_array.hpp"

namespace pixstat::inline formats {

/// The values along one axis of a variable, or one value for all of it.
class Coordinate {
 public:
  /// Throws BadImage.
  explicit Coordinate(const ChunkedArray& array);
  /// For an axis that has only its indices.
  explicit Coordinate(uint64_t size);

  size_t size() const { return std::max(numbers_.size(), words_.size()); }
  bool is_index() const { return is_index_; }
  bool has_words() const { return !words_.empty(); }
  const std::string& units() const { return units_; }
  /// A number or a word, as stored.
  std::string label(size_t index) const;

  /// Whether each value fits all conditions. Throws Error, and std::invalid_argument for times that it cannot read.
  std::vector<bool> fits(const std::vector<Condition>& conditions) const;
  /// The lowest and the highest value. Each has a number to sort by, and a text to show.
  std::array<std::pair<double, std::string>, 2> range() const;

 private:
  std::optional<TimeScale> time_scale() const;

  std::vector<double> numbers_;
  std::vector<std::string> words_;
  bool is_float32_ = false;
  bool is_index_ = false;
  std::string units_;
  std::string calendar_;
};

/// The arrays of a file that hold coordinates or the bounds of cells, by the CF conventions and as xarray reads them.
class Coordinates {
 public:
  struct Found {
    std::shared_ptr<const Coordinate> values;
    /// The variable's axis. None for a single value.
    std::optional<size_t> axis;
  };

  /// Takes each array of the file.
  void add(const SharedArray& array);
  bool contains(const ChunkedArray& array) const;

  /// The names that `find` knows for this variable.
  std::vector<std::string> names_for(const ChunkedArray& variable) const;
  /// None unless the variable has an axis or a coordinate of this name. Throws BrokenContainer.
  std::optional<Found> find(const ChunkedArray& variable, const std::string& name);
  /// Whether an array holds the values of this axis.
  bool has_values(const ChunkedArray& variable, size_t axis) const;

 private:
  /// In the variable's group, or else in one above it. Null if there is none.
  const ChunkedArray* array_named(const ChunkedArray& variable, const std::string& name) const;

  std::set<std::string> named_;
  /// Those of one axis or none, by their paths.
  std::map<std::string, SharedArray> arrays_;
  std::map<const ChunkedArray*, std::shared_ptr<const Coordinate>> read_;
};

}  // namespace pixstat::inline formats
