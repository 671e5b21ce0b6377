#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace pixstat {

inline constexpr size_t max_arrays_in_file = 1'000'000;
inline constexpr uint64_t max_array_chunks = 50'000'000;

/// What HDF5, NetCDF or Zarr says about an array.
struct ArrayHeader {
  /// Its path in the file or the store. Empty if the array is all of it.
  std::string name;
  std::vector<uint64_t> shape;
  /// NumPy's code for the type, such as "<u2", or else a word for it.
  std::string type;
  /// A name for each axis, or none.
  std::vector<std::string> dimensions;
  /// The attributes that CF gives a meaning.
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::string> texts;
  /// The stored bytes of the value that fills a missing chunk. Empty if there is none.
  std::string fill;
  /// Why its samples cannot be read, if so.
  std::string unsupported;

  static auto fields(auto& self) {
    return std::tie(self.name, self.shape, self.type, self.dimensions, self.numbers, self.texts, self.fill,
                    self.unsupported);
  }
};

}  // namespace pixstat
