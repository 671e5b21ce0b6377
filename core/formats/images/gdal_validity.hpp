#pragma once

#include "core/formats/format.hpp"
#include "core/formats/images/gdal_metadata.hpp"
#include "core/formats/images/tiff_directories.hpp"

namespace pixstat::inline formats {

/// Which of a TIFF's samples hold data. At most one of the two is set.
struct GdalValidity {
  std::optional<double> nodata;
  /// As `ImageInfo::shown`.
  std::optional<Raster> shown;
};

/// Takes the first there is, as GDAL does: an internal mask, a .msk file, NODATA_VALUES, the nodata value in an
/// .aux.xml file, the nodata tag. Leaves the reader on the first page. Throws BadImage.
GdalValidity read_gdal_validity(const ImageFile& file, TiffReader& tiff, const TiffLayout& first,
                                const TiffPages& pages, const GdalMetadata& metadata, bool is_one_page,
                                PixelSink& sink);

}  // namespace pixstat::inline formats
