#pragma once

#include <set>

#include "core/formats/chunked/chunked_array.hpp"

// What an array's attributes and the names of its axes mean, by the CF conventions and as xarray reads them.
namespace pixstat::inline formats {

/// `decide_axes`, with what the names of the array's axes say.
AxesOrUnread decide_named_axes(const ChunkedArray& array, ArrayFacts facts, const ReadOptions& options);

/// The arrays that hold coordinates or the bounds of cells.
class Coordinates {
 public:
  void add_those_of(const ChunkedArray& array);
  bool contains(const ChunkedArray& array) const;

 private:
  std::set<std::string> named_;
};

}  // namespace pixstat::inline formats
