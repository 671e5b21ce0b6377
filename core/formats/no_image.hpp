#pragma once

#include "core/base/error.hpp"

namespace pixstat::inline formats {

/// A decoder throws it for a sound file that is not meant to hold an image. A scan skips such a file, and to any other
/// caller it is a bad image.
class NoImage : public BadImage {
 public:
  /// `what` is a noun, such as "DICOM non-image file".
  explicit NoImage(const std::string& what) : BadImage(ProblemKind::not_an_image, what) {}
};

/// An image for which a file only has room. It is left out, but says nothing against the images that were written.
class NeverWritten : public BadImage {
 public:
  NeverWritten() : BadImage(ProblemKind::truncated, "it was never written: none of its samples are stored") {}
};

}  // namespace pixstat::inline formats
