// The requests that helpers/opencv serves.
#include "core/formats/images/opencv.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/inflate.hpp"
#include "core/base/limits.hpp"
#include "core/formats/format.hpp"
#include "core/formats/helper/helper.hpp"
#include "core/formats/volumes/sample_stream.hpp"

namespace pixstat::inline formats {
namespace {

constexpr HelperProgram opencv_helper{"pixstat-opencv", "OpenCV"};

/// Takes an image that arrives as one block.
class RasterSink final : public PixelSink {
 public:
  explicit RasterSink(Raster& raster) : raster_(raster) {}

  void begin(const ImageInfo& /*info*/) override {}
  void reserve(uint64_t /*bytes*/) override {}
  void consume(const PixelBlock& block) override {
    if (block.stride_bytes != raster_.row_bytes() || block.height != raster_.rows.count) {
      throw BadImage(ProblemKind::unreadable, "OpenCV resized it to the wrong size");
    }
    std::copy_n(block.data, raster_.size_bytes(), raster_.buffer.data());
  }
  bool takes_planes() const override { return false; }
  void in_parts(size_t /*count*/, const std::function<void(size_t, PixelSink&)>& /*decode_part*/) override {}
  void note(Note /*note*/) override {}

 private:
  Raster& raster_;
};

void decode_exr(const ImageFile& file, PixelSink& sink) {
  decode_in_helper(opencv_helper, "exr", file, sink);
}

void decode_hdr(const ImageFile& file, PixelSink& sink) {
  if (!is_gzip(file.bytes())) return decode_in_helper(opencv_helper, "hdr", file, sink);
  decode_in_helper(opencv_helper, "hdr", MemorySource(gunzipped(file, limits::decoder_bytes, sink)), sink);
}

/// Also gzipped, since a .hdr.gz is not opened as a container: it may be the header of a NIfTI pair.
bool is_radiance(Bytes head) try {
  std::array<uint8_t, 10> start{};
  if (is_gzip(head)) {
    Inflater inflater(Inflater::Wrapper::gzip, [&] { return std::exchange(head, {}); });
    const size_t count = inflater.read(start);
    head = Bytes(start).first(count);
  }
  return has_signature(head, {"#?RADIANCE", "#?RGBE"});
} catch (const InflateError&) {
  return false;
}

/// The same helper resizes images of any format.
std::string opencv_id() {
  return helper_id(opencv_helper, {PIXSTAT_OPENCV_LIBRARIES});
}

}  // namespace

void resize_with_opencv(const Raster& from, Raster& to, bool by_area) {
  RasterSink sink(to);
  decode_in_helper(opencv_helper,
                   fmt::format("{} {} {} {} {} {} {}", by_area ? "area" : "linear", name_of(from.type), from.channels,
                               from.columns.count, from.rows.count, to.columns.count, to.rows.count),
                   MemorySource(from.bytes()), sink);
}

extern const Format exr_format{.name = "OpenEXR",
                               .extensions = ".exr",
                               .matches = [](Bytes head, std::string_view) { return has_signature(head, {"v/1\x01"}); },
                               .decode = decode_exr,
                               .reader_id = opencv_id};

extern const Format hdr_format{.name = "Radiance HDR",
                               .extensions = ".hdr",
                               .matches = [](Bytes head, std::string_view) { return is_radiance(head); },
                               .decode = decode_hdr,
                               .reader_id = opencv_id};

}  // namespace pixstat::inline formats
