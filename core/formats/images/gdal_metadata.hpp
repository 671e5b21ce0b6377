#pragma once

#include <string>
#include <vector>

#include "core/formats/images/tiff_layout.hpp"

namespace pixstat::inline formats {

inline constexpr uint32_t gdal_metadata_tag = 42112;

/// What GDAL's tag of XML says. Like GDAL, this ignores one that is not valid.
struct GdalMetadata {
  explicit GdalMetadata(const TiffReader& tiff);

  /// Empty if no band has a description. Otherwise those without one have their number.
  std::vector<std::string> band_names;
  /// NODATA_VALUES: the colour of the pixels that are hidden, as in "0 0 0".
  std::string hidden_color;
};

}  // namespace pixstat::inline formats
