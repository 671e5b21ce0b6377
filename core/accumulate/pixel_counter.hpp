#pragma once

#include <optional>

#include "core/accumulate/count_options.hpp"
#include "core/accumulate/totals.hpp"
#include "core/accumulate/value_map.hpp"
#include "core/stats/image_comoments.hpp"
#include "core/stats/image_sums.hpp"

namespace pixstat::inline accumulate {

/// Gathers every statistic that the options ask for, over the final pixels of one image or of part of it.
class PixelCounter {
 public:
  /// Throws BadImage.
  PixelCounter(Kind kind, const SampleFormat& format, const CountOptions& options);

  /// Whether it can take one sample of each pixel at a time.
  static bool takes_planes(const CountOptions& options);

  void consume(Bytes pixels, std::optional<size_t> plane = std::nullopt);
  /// Only the pixels whose byte in `taken` is not 0.
  void consume_some(Bytes pixels, const uint8_t* taken);
  void merge(PixelCounter&& part);
  KindTotals finish(Fingerprint fingerprint);

 private:
  /// `unmapped` are the same pixels, as they came.
  Bytes without_background(Bytes pixels, Bytes unmapped);
  /// Whether an opaque pixel would otherwise lack a value in its last channel.
  bool hides_opaque() const;
  Bytes with_all_colors(Bytes pixels);

  Kind kind_;
  SampleFormat input_;
  size_t input_pixel_bytes_;
  ValueMap map_;
  // Of the samples that come out of the map.
  SampleType type_;
  size_t samples_;
  std::optional<double> nodata_;
  std::optional<double> background_;
  /// Unless an option changes the values, a rescale is applied to the sums, which keeps them exact.
  bool sums_stored_values_;
  SampleFormat summed_;
  ImageSums sums_;
  std::optional<HistogramCounter> histograms_;
  std::optional<ImageComoments> comoments_;
  OptionalStats extras_;
  Buffer masked_;
  Buffer foreground_;
  Buffer complete_;
};

}  // namespace pixstat::inline accumulate
