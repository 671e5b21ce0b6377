#pragma once

#include "core/formats/chunked/chunked_array.hpp"

namespace pixstat::inline formats {

/// How an array's stored samples become values, by the CF conventions and as netCDF4-python and xarray read them.
struct SampleCoding {
  /// Throws BadImage.
  SampleCoding(const ChunkedArray& array, const ReadOptions& options);

  /// Turns stored samples into the machine's samples of `type`. Throws BadImage.
  void convert(Buffer& samples) const;
  /// Whether a sample that is stored as these bytes is counted. Throws BadImage.
  bool counts(std::string_view sample) const;
  /// Whether the disputed value is among these converted samples.
  bool has_disputed(Bytes samples) const;

  struct Range {
    double low;
    double high;
  };
  struct Dispute {
    double value;
    Note note;
  };

  StoredType stored;
  SampleType type;
  std::optional<Rescale> rescale;
  /// The stored values that are not counted. `convert` turns all into the first.
  std::vector<double> hidden;
  /// Stored values outside it are not counted either.
  std::optional<Range> valid;
  /// A stored value that some readers count and others do not.
  std::optional<Dispute> disputed;
};

}  // namespace pixstat::inline formats
