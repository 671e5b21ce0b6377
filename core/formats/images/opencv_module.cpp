#include "core/formats/images/opencv_module.hpp"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace pixstat {
namespace {

thread_local const OpenCvRequest* awaiting_header = nullptr;

constexpr std::array by_depth = [] {
  using enum SampleType;
  return std::array{uint8, int8, uint16, int16, int32, float32, float64, float16};
}();

cv::Mat matrix_of(const OpenCvImage& image) {
  const auto depth = static_cast<int>(std::find(by_depth.begin(), by_depth.end(), image.type) - by_depth.begin());
  return {static_cast<int>(image.height), static_cast<int>(image.width),
          CV_MAKETYPE(depth, static_cast<int>(image.samples)), image.pixels};
}

OpenCvImage describe(int width, int height, int type, uint8_t* pixels) {
  return {static_cast<uint64_t>(width), static_cast<uint64_t>(height), static_cast<uint64_t>(CV_MAT_CN(type)),
          by_depth.at(static_cast<size_t>(CV_MAT_DEPTH(type))), pixels};
}

/// OpenCV 4.6 cannot be asked for a header alone, but the first matrix that imread allocates is the image.
class AnnouncingAllocator : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int dimensions, const int* sizes, int type, void* data, size_t* step, cv::AccessFlag access,
                         cv::UMatUsageFlags usage) const override {
    if (awaiting_header != nullptr && dimensions == 2) {
      awaiting_header->on_header(describe(sizes[1], sizes[0], type, nullptr));
      awaiting_header = nullptr;  // Not if that threw: OpenCV may try again.
    }
    return cv::Mat::getStdAllocator()->allocate(dimensions, sizes, type, data, step, access, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    return cv::Mat::getStdAllocator()->allocate(data, access, usage);
  }
  void deallocate(cv::UMatData* data) const override { cv::Mat::getStdAllocator()->deallocate(data); }
};

struct Setup {
  AnnouncingAllocator allocator;

  Setup() {
    cv::setNumThreads(0);
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    cv::Mat::setDefaultAllocator(&allocator);
  }
};

void set_up() {
  static const Setup setup;
}

cv::Mat read(const OpenCvRequest& request) {
  struct Awaiting {
    ~Awaiting() { awaiting_header = nullptr; }
  } const awaiting;
  awaiting_header = &request;
  return cv::imread(request.path, request.as_color ? cv::IMREAD_COLOR : cv::IMREAD_UNCHANGED);
}

}  // namespace

extern "C" bool pixstat_opencv_resize(const OpenCvImage& from, const OpenCvImage& to, bool by_area) try {
  set_up();
  const cv::Mat resized = matrix_of(to);
  cv::resize(matrix_of(from), resized, resized.size(), 0, 0, by_area ? cv::INTER_AREA : cv::INTER_LINEAR);
  return true;
} catch (const cv::Exception& error) {
  if (error.code == cv::Error::StsNoMem) throw std::bad_alloc();
  return false;
}

extern "C" void pixstat_opencv_encode(const OpenCvImage& image, std::vector<uint8_t>& jpeg) {
  set_up();
  cv::Mat bgr;
  cv::cvtColor(matrix_of(image), bgr, image.samples == 1 ? cv::COLOR_GRAY2BGR : cv::COLOR_RGB2BGR);
  cv::imencode(".jpg", bgr, jpeg, {cv::IMWRITE_JPEG_QUALITY, 88});
}

extern "C" OpenCvResult pixstat_opencv_decode(const OpenCvRequest& request) {
  set_up();
  try {
    const cv::Mat image = read(request);
    if (image.empty()) return OpenCvResult::failed;
    request.on_pixels(describe(image.cols, image.rows, image.type(), image.data));
    return OpenCvResult::decoded;
  } catch (const cv::Exception& error) {
    if (error.code == cv::Error::StsNoMem) throw std::bad_alloc();
    return error.err.find("CV_IO_MAX_IMAGE") != std::string::npos ? OpenCvResult::too_large : OpenCvResult::failed;
  }
}

}  // namespace pixstat
