#pragma once

#include "core/layout/family.hpp"

// What the layout makes of the named arrays of NetCDF, Zarr, HDF5 and their kin.
namespace pixstat::inline layout {

/// Gives each cell of a variable its name, such as "z500". A project file's input gets them as its channels.
void name_variables(std::vector<Cell>& cells);
/// Null unless the family is one that its name keeps apart.
const Variable* variable_in(const PathFamily& family);
/// A land mask or a field of rain is flat, and still no label.
bool is_measured(const PathFamily& family);

/// A field on a map or in time. Two such series of the same samples are no classes, even if their variables have one
/// name.
bool is_field(const PathFamily& family);

/// Gives each variable of one channel its name as a channel's token, unless the dataset has no other.
void make_channels_of_variables(const Families& counted);
/// In the order of --key, then by name, and then as the file has its levels.
bool is_earlier_channel(const PathFamily& first, const PathFamily& second, const std::vector<std::string>& keys);

}  // namespace pixstat::inline layout
