#pragma once

#include <string>

namespace pixstat::inline formats {

/// What a report, a plan or a DICOMDIR is called when it is skipped.
inline constexpr const char* dicom_without_image = "DICOM non-image file";

/// Changes when the helper program pixstat-dicom, or GDCM where the build found it, is replaced.
std::string dicom_id();

}  // namespace pixstat::inline formats
