#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the names of an array's axes say, as NetCDF, Zarr and xarray have them.
namespace pixstat::inline conventions {

/// An axis whose steps are different quantities, as pressure levels are. Each step is a channel with a name of its own.
inline constexpr char level_letter = 'L';

/// N, Z, C, H, W or `level_letter`, and '?' for a name that says nothing.
char letter_of_dimension(std::string_view name);
/// A letter for each name, in the light of the others. Empty unless they tell the rows and the columns.
std::string letters_of_dimensions(const std::vector<std::string>& names);

/// Whether the rows are latitudes.
bool is_map(const std::vector<std::string>& names);
bool is_time_dimension(std::string_view name);
/// As xarray and HDF5 name an axis that has no name: dim_0.
bool is_made_up_dimension(std::string_view name);

/// "z500", "geopotential_500", or either name where the other is empty.
std::string channel_of_level(std::string_view variable, std::string_view level);

}  // namespace pixstat::inline conventions
