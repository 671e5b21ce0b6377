#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace pixstat::inline formats {

inline constexpr size_t max_arrays_in_file = 1'000'000;
inline constexpr uint64_t max_array_chunks = 50'000'000;

/// The attributes that CF gives a meaning.
inline constexpr std::array cf_attributes{"scale_factor", "add_offset", "_FillValue", "missing_value", "valid_range",
                                          "valid_min",    "valid_max",  "_Unsigned",  "coordinates",   "bounds",
                                          "climatology",  "units",      "calendar"};

/// What HDF5, NetCDF or Zarr says about an array.
struct ArrayHeader {
  /// The array's path in the file or the store. Empty if the array is all of it.
  std::string name;
  std::vector<uint64_t> shape;
  /// NumPy's code for the type, such as "<u2", or else a word for it.
  std::string type;
  /// A name for each axis, or none.
  std::vector<std::string> dimensions;
  /// The array's `cf_attributes`.
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::string> texts;
  /// Those of `numbers` that are stored as floats.
  std::set<std::string> float_attributes;
  /// The stored bytes of the value that fills a missing chunk. Empty if there is none.
  std::string fill;
  /// Why its samples cannot be read, if so.
  std::string unsupported;
  /// The values of a short coordinate of texts, where the file's reader has them.
  std::vector<std::string> words;

  /// Empty if it has no such attribute.
  std::string text(const std::string& attribute) const {
    const auto found = texts.find(attribute);
    return found != texts.end() ? found->second : "";
  }

  static auto fields(auto& self) {
    return std::tie(self.name, self.shape, self.type, self.dimensions, self.numbers, self.texts, self.float_attributes,
                    self.fill, self.unsupported, self.words);
  }
};

}  // namespace pixstat::inline formats
