#pragma once

extern "C" {
#include <libswscale/swscale.h>
}

#include <tuple>

#include "core/image/pixels.hpp"
#include "helpers/video/ffmpeg.hpp"

namespace pixstat::video {

/// Turns frames into rgb24 of one size, as `ffmpeg -pix_fmt rgb24` does: by each frame's own matrix and range.
class RgbConverter {
 public:
  RgbConverter(uint32_t width, uint32_t height);

  /// Valid until the next call. Throws BadImage.
  PixelBlock convert(const AVFrame& frame);
  bool has_scaled() const { return has_scaled_; }

 private:
  void prepare_for(const AVFrame& frame);

  Owned<AVFrame, av_frame_free> rgb_{allocated(av_frame_alloc())};
  Handle<SwsContext, sws_freeContext> scaler_;
  /// The size, format, matrix and range that the scaler is for.
  std::tuple<int, int, int, AVColorSpace, AVColorRange> input_;
  bool has_scaled_ = false;
};

}  // namespace pixstat::video
