#pragma once

#include <optional>
#include <string_view>

namespace pixstat::inline formats {

/// What NetCDF writes where a variable of this NumPy type was given no value, unless it has a `_FillValue`.
/// None for bytes: NetCDF's guide tells readers not to assume one, and 255 is a picture's white.
std::optional<double> netcdf_default_fill(std::string_view type);
/// The value of a sample of this NumPy type, of up to eight bytes and not float16.
double netcdf_number(std::string_view type, std::string_view bytes);

}  // namespace pixstat::inline formats
