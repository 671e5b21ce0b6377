#pragma once

#include "core/image/pixels.hpp"

namespace pixstat::inline image {

/// The value of white and of full opacity in an image's samples, after any levels.
double full_scale(const ImageInfo& info);

/// Composites an image that has transparency over an opaque colour. Bytes come out as from Pillow's alpha_composite,
/// and other integers are rounded in the same way, to the nearest.
class Blender {
 public:
  /// Throws BadImage if the colour does not fit the image's bands.
  Blender(const ImageInfo& info, Rgb color);

  /// Of what `apply` returns, which has no alpha. Gray over another colour than gray has three.
  size_t channels() const { return backdrop_.size(); }
  /// Half floats become floats.
  SampleType type() const { return info_.type == SampleType::float16 ? SampleType::float32 : info_.type; }

  /// `colors` are the pixels of `stored` as gray, RGB or bands, of `samples` each. Valid until the next call.
  Bytes apply(Bytes stored, Bytes colors, size_t samples);

 private:
  template <class T, class Wide>
  Wide alpha_of(const T* stored, Wide opaque) const;

  ImageInfo info_;
  std::vector<double> backdrop_;
  Buffer blended_;
};

}  // namespace pixstat::inline image
