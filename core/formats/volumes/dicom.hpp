#pragma once

namespace pixstat::inline formats {

/// What a report, a plan or a DICOMDIR is called when it is skipped.
inline constexpr const char* dicom_without_image = "DICOM non-image file";

}  // namespace pixstat::inline formats
