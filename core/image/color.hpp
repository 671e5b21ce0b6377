#pragma once

#include "core/image/blend.hpp"
#include "pixstat/options.hpp"

namespace pixstat::inline image {

/// Turns one image's stored samples into those that are counted, by Pillow's formulas.
class Recolor {
 public:
  /// `blend` is the colour behind transparent pixels. With `nodata_high`, the image's nodata value begins a range.
  /// Throws BadImage if the image cannot be converted to that mode.
  Recolor(const ImageInfo& info, ColorMode mode, std::optional<Rgb> blend = {}, std::optional<double> nodata_high = {});

  Kind kind() const { return kind_; }
  /// The type of what `apply` returns, and its samples a pixel. Samples past the kind's channels are alpha.
  SampleType type() const { return type_; }
  size_t samples() const { return mixes_samples() ? kind_.channels : info_.samples; }
  /// What is still to be applied to those samples.
  Rescale rescale() const { return info_.rescale.value_or(Rescale()); }
  /// The value in what `apply` returns that is not to be counted.
  std::optional<double> nodata() const;

  /// Whether a channel is computed from more than its own sample.
  bool mixes_samples() const { return to_rgb_ || to_gray_ || blender_; }

  /// Where samples are mixed, a pixel that has a nodata sample is left out whole.
  bool drops_pixels() const { return mixes_samples() && info_.nodata; }

  // What these return is valid until the next call.
  /// The pixels that are not dropped, converted.
  Bytes apply(Bytes stored);
  /// All pixels, converted.
  Bytes convert(Bytes stored);
  /// A byte for each pixel, 0 if it is to be dropped and otherwise 1.
  Bytes presence(Bytes stored);

 private:
  Bytes fold_nodata_range(Bytes stored);
  Bytes look_up_levels(Bytes stored);
  Bytes expand_to_rgb(Bytes stored);
  Bytes reduce_to_gray(Bytes rgb, SampleType type, size_t samples);

  ImageInfo info_;
  Kind kind_;
  SampleType type_;
  bool to_rgb_ = false;
  bool to_gray_ = false;
  std::optional<Blender> blender_;
  std::optional<ValueRange> nodata_range_;
  Buffer folded_;
  Buffer present_;
  Buffer kept_;
  Buffer levelled_;
  Buffer rgb_;
  Buffer gray_;
};

}  // namespace pixstat::inline image
