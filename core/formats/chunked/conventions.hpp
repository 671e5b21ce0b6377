#pragma once

#include <set>

#include "core/formats/chunked/chunked_array.hpp"

// What an array's attributes and the names of its axes mean, by the CF conventions and as xarray reads them.
namespace pixstat {

/// How an array's stored samples become values.
struct SampleCoding {
  /// Throws BadImage.
  SampleCoding(const ChunkedArray& array, const ReadOptions& options);

  /// Turns stored samples into the machine's samples of `type`. Throws BadImage.
  void convert(Buffer& samples) const;
  /// Whether `disputed` is among these converted samples.
  bool has_disputed(Bytes samples) const;

  StoredType stored;
  SampleType type;
  std::optional<Rescale> rescale;
  /// The stored values that are not counted. `convert` turns all into the first.
  std::vector<double> hidden;
  /// A stored value that is counted, although xarray hides it.
  std::optional<double> disputed;
};

/// `decide_axes`, with what the names of the array's axes say.
AxesOrVerdict decide_named_axes(const ChunkedArray& array, ArrayFacts facts, const ReadOptions& options);

/// The names of the arrays that hold coordinates or the bounds of cells.
std::set<std::string> coordinate_arrays(const std::vector<ChunkedArray>& arrays);

}  // namespace pixstat
