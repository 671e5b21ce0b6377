#include "helpers/video/rgb_converter.hpp"

namespace pixstat::video {

RgbConverter::RgbConverter(uint32_t width, uint32_t height) {
  rgb_->format = AV_PIX_FMT_RGB24;
  rgb_->width = static_cast<int>(width);
  rgb_->height = static_cast<int>(height);
  // Without padding, swscale's SIMD leaves out the last pixels of a row.
  checked(av_frame_get_buffer(rgb_.get(), 64), "its frames have an invalid size");
}

void RgbConverter::prepare_for(const AVFrame& frame) {
  const std::tuple input(frame.width, frame.height, frame.format, frame.colorspace, frame.color_range);
  if (scaler_ && input == input_) return;
  input_ = input;
  has_scaled_ = has_scaled_ || frame.width != rgb_->width || frame.height != rgb_->height;
  scaler_.reset(sws_getContext(frame.width, frame.height, static_cast<AVPixelFormat>(frame.format), rgb_->width,
                               rgb_->height, AV_PIX_FMT_RGB24, SWS_BICUBIC, nullptr, nullptr, nullptr));
  if (!scaler_) throw BadImage(ProblemKind::unsupported, "FFmpeg cannot convert its pixels to RGB");

  int* matrix = nullptr;
  int is_full_range = 0;
  int rgb_range = 0;
  int brightness = 0;
  int contrast = 0;
  int saturation = 0;
  sws_getColorspaceDetails(scaler_.get(), &matrix, &is_full_range, &matrix, &rgb_range, &brightness, &contrast,
                           &saturation);
  if (frame.color_range != AVCOL_RANGE_UNSPECIFIED) is_full_range = frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0;
  // FFmpeg gives BT.601 for a matrix that is unknown, and for none.
  const int* const own = sws_getCoefficients(frame.colorspace == AVCOL_SPC_RGB ? SWS_CS_DEFAULT : frame.colorspace);
  sws_setColorspaceDetails(scaler_.get(), own, is_full_range, own, rgb_range, brightness, contrast, saturation);
}

PixelBlock RgbConverter::convert(const AVFrame& frame) {
  prepare_for(frame);
  checked(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, rgb_->data, rgb_->linesize),
          "a frame cannot be converted to RGB");
  return {.data = rgb_->data[0],
          .stride_bytes = static_cast<size_t>(rgb_->linesize[0]),
          .width = static_cast<size_t>(rgb_->width),
          .height = static_cast<size_t>(rgb_->height)};
}

}  // namespace pixstat::video
