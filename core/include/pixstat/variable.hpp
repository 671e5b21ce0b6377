#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace pixstat::inline base {

/// A named array of NetCDF, Zarr or HDF5, as one file has it.
struct Variable {
  std::string name;
  /// Empty unless the file names its axes.
  std::vector<std::string> dimensions;
  std::vector<uint64_t> shape;
  std::string units;
  /// The steps that are channels of their own, such as "500" and "850", in the file's order.
  std::vector<std::string> levels;
  /// The rows and columns of an array that has one channel. Those with the same are the channels of one input.
  std::vector<uint64_t> grid;

  static auto fields(auto& self) {
    return std::tie(self.name, self.dimensions, self.shape, self.units, self.levels, self.grid);
  }
  auto operator<=>(const Variable&) const = default;  // NOLINT(modernize-use-nullptr): a mistake of clang-tidy 14
};

}  // namespace pixstat::inline base
