#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/image/kind.hpp"

/// Between pixstat and pixstat-opencv.so. OpenCV's codecs load some 140 libraries, which takes several times as long
/// as a whole small scan, so they live in a module that is opened on first need.
namespace pixstat {

struct OpenCvImage {
  uint64_t width;
  uint64_t height;
  /// Gray, gray and alpha, BGR or BGRA.
  uint64_t samples;
  SampleType type;
  /// Tightly packed rows, which the receiver may change. Null until they are decoded.
  uint8_t* pixels;
};

struct OpenCvRequest {
  const char* path;
  /// Asks for 8-bit BGR, whatever is stored.
  bool as_color;
  /// Called before the pixels are allocated; it may throw.
  std::function<void(const OpenCvImage&)> on_header;
  std::function<void(const OpenCvImage&)> on_pixels;
};

enum class OpenCvResult { decoded, failed, too_large };

extern "C" OpenCvResult pixstat_opencv_decode(const OpenCvRequest& request);
/// Into the pixels of `to`. False if OpenCV refuses.
extern "C" bool pixstat_opencv_resize(const OpenCvImage& from, const OpenCvImage& to, bool by_area);
/// `image` is 8-bit gray or, unlike elsewhere, RGB.
extern "C" void pixstat_opencv_encode(const OpenCvImage& image, std::vector<uint8_t>& jpeg);

}  // namespace pixstat
