#pragma once

#include <span>
#include <vector>

#include "core/image/raster.hpp"
#include "pixstat/options.hpp"

namespace pixstat::inline image {

/// Along one axis, which source pixels make each resized one, and by what weights. They are Pillow's, to the bit.
class Taps {
 public:
  /// For the `kept` part of an axis that is resized from `from` to `to` pixels. Not for OpenCV's interpolations.
  Taps(size_t from, size_t to, Span kept, Interpolation interpolation);

  Span kept() const { return kept_; }
  /// All the source pixels that it reads.
  Span reach() const { return reach_; }
  /// The conversion changes nothing.
  bool is_identity() const { return is_identity_; }

  // `index` counts from the first kept pixel.
  size_t first(size_t index) const { return sources_[index].first; }
  std::span<const double> weights(size_t index) const { return {&weights_[index * stride_], sources_[index].count}; }
  /// Which of the weights is that of the nearest source pixel.
  size_t centre(size_t index) const { return centres_[index]; }

 private:
  void find_nearest(double step);
  void weigh(size_t from, double step, Interpolation interpolation);

  Span kept_;
  Span reach_;
  bool is_identity_;
  size_t stride_ = 1;
  std::vector<Span> sources_;
  std::vector<size_t> centres_;
  std::vector<double> weights_;
};

}  // namespace pixstat::inline image
