#pragma once

#include "core/accumulate/count_options.hpp"
#include "core/image/pixels.hpp"

namespace pixstat::inline accumulate {

/// What a run of samples is.
struct SampleFormat {
  SampleType type = SampleType::uint8;
  /// In each pixel. They may be more than the kind's channels.
  size_t samples = 1;
  std::optional<double> nodata;
  Rescale rescale;
};

/// Applies a file's rescale and then --clip to samples. Where only sums are needed, it leaves the rescale to be applied
/// to those.
class ValueMap {
 public:
  ValueMap(const SampleFormat& input, const CountOptions& options);

  /// Of what `apply` returns. Its rescale is what remains to be applied.
  const SampleFormat& output() const { return output_; }
  /// The result is valid until the next call.
  Bytes apply(Bytes samples);

 private:
  SampleFormat input_;
  SampleFormat output_;
  std::optional<ClipRange> clip_;
  bool makes_doubles_;
  Buffer mapped_;
};

}  // namespace pixstat::inline accumulate
