#include "core/formats/images/opencv.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <filesystem>

#include "core/base/error.hpp"
#include "core/formats/images/decoders.hpp"
#include "core/formats/images/opencv_module.hpp"
#include "core/image/unpack.hpp"

namespace pixstat {
namespace {

/// The program's RPATH says where the module is. Without it the scan fails: the image is not at fault.
void* load_from_module(const char* name) {
  void* const module = ::dlopen("pixstat-opencv.so", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  void* const entry = module != nullptr ? ::dlsym(module, name) : nullptr;
  if (entry == nullptr) {
    std::string_view reason = ::dlerror();
    reason.remove_prefix(reason.rfind('/') + 1);  // A server's client may read this.
    throw Error(
        Failure::data,
        fmt::format("cannot load pixstat-opencv.so, which comes with the program and does all that takes OpenCV: {}",
                    reason));
  }
  return entry;
}

OpenCvImage view_of(const Raster& raster) {
  // cv::Mat has no view that only reads.
  return {raster.columns.count, raster.rows.count, raster.channels, raster.type,
          const_cast<uint8_t*>(raster.bytes().data())};
}

ImageInfo info_of(const OpenCvImage& image) {
  return {.width = image.width,
          .height = image.height,
          .model = image.samples < 3 ? ColorModel::gray : ColorModel::rgb,
          .type = image.type,
          .samples = image.samples,
          .alpha = image.samples % 2 == 0};
}

}  // namespace

void decode_in_module(std::initializer_list<Bytes> pieces, bool as_color, const OpenCvFix& fix, PixelSink& sink) {
  static auto* const decode =
      reinterpret_cast<decltype(&pixstat_opencv_decode)>(load_from_module("pixstat_opencv_decode"));
  // Some of OpenCV's decoders read only files, and imdecode would write one to disk for them.
  const File file(::memfd_create("image", MFD_CLOEXEC));
  for (const Bytes piece : pieces) file.write(piece);
  const std::string path = file.alias();

  const auto on_header = [&](const OpenCvImage& image) {
    const ImageInfo info = info_of(image);
    check_limits(info);
    sink.reserve(info.width * info.height * info.pixel_bytes());
  };
  const auto on_pixels = [&](const OpenCvImage& image) {
    ImageInfo info = info_of(image);
    if (info.samples == 3) pick_samples(image.pixels, info, {2, 1, 0});
    if (info.samples == 4) pick_samples(image.pixels, info, {2, 1, 0, 3});
    if (fix) fix(info, image.pixels);
    sink.begin(info);
    consume_whole(sink, info, image.pixels);
  };
  const OpenCvResult result = decode({path.c_str(), as_color, on_header, on_pixels});
  if (result == OpenCvResult::too_large) throw BadImage(ProblemKind::too_large, "OpenCV decodes at most 2^30 pixels");
  if (result == OpenCvResult::failed) {
    throw BadImage(ProblemKind::corrupt, "it is cut, damaged, or of a variant that OpenCV cannot decode");
  }
}

void resize_in_module(const Raster& from, Raster& to, bool by_area) {
  static auto* const resize =
      reinterpret_cast<decltype(&pixstat_opencv_resize)>(load_from_module("pixstat_opencv_resize"));
  if (!resize(view_of(from), view_of(to), by_area)) throw BadImage(ProblemKind::unsupported, "OpenCV cannot resize it");
}

std::string encode_in_module(const Raster& image) {
  static auto* const encode =
      reinterpret_cast<decltype(&pixstat_opencv_encode)>(load_from_module("pixstat_opencv_encode"));
  std::vector<uint8_t> jpeg;
  encode(view_of(image), jpeg);
  return std::string(as_text(jpeg));
}

std::string opencv_id() {
  std::string id;
  for (const char* const library : {PIXSTAT_OPENCV_LIBRARIES}) {
    std::error_code elsewhere;
    id += std::to_string(std::filesystem::last_write_time(library, elsewhere).time_since_epoch().count());
  }
  return id;
}

void decode_hdr(const ByteSource& file, PixelSink& sink) {
  decode_in_module({file.bytes()}, false, nullptr, sink);
}

}  // namespace pixstat
