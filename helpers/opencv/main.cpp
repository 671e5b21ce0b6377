// The helper program pixstat-opencv. OpenCV's codecs load about 140 libraries, which takes longer than a small scan.
#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <sys/mman.h>

#include <set>
#include <sstream>

#include "core/base/text.hpp"
#include "helpers/serve/serve.hpp"

namespace pixstat {
namespace {

/// By OpenCV's number for each.
constexpr std::array opencv_types = [] {
  using enum SampleType;
  return std::array{uint8, int8, uint16, int16, int32, float32, float64, float16};
}();

void emit(const cv::Mat& image, ColorModel model, PixelSink& sink) {
  const ImageInfo info{.width = static_cast<uint64_t>(image.cols),
                       .height = static_cast<uint64_t>(image.rows),
                       .model = model,
                       .type = opencv_types.at(static_cast<size_t>(image.depth())),
                       .samples = static_cast<uint64_t>(image.channels()),
                       .alpha = model != ColorModel::bands && image.channels() % 2 == 0,
                       .premultiplied = true};  // Only EXR has alpha here, and it always is.
  sink.begin(info);
  consume_whole(sink, info, image.data);
}

void resize(const std::string& request, const ByteSource& pixels, PixelSink& sink) {
  std::string method;
  std::string type;
  int channels = 0;
  cv::Size from;
  cv::Size to;
  std::istringstream(request) >> method >> type >> channels >> from.width >> from.height >> to.width >> to.height;
  const auto depth =
      std::find(opencv_types.begin(), opencv_types.end(), parse_sample_type(type)) - opencv_types.begin();
  // cv::Mat has no read-only view.
  const cv::Mat image(from, CV_MAKETYPE(static_cast<int>(depth), channels),
                      const_cast<uint8_t*>(pixels.bytes().data()));
  cv::Mat resized;
  cv::resize(image, resized, to, 0, 0, method == "area" ? cv::INTER_AREA : cv::INTER_LINEAR);
  emit(resized, ColorModel::bands, sink);
}

/// OpenCV cannot be asked for a header alone, so the size is checked before it is called.
void reserve_floats(const ImageInfo& info, PixelSink& sink) {
  check_limits(info);
  sink.reserve(info.width * info.height * info.samples * sizeof(float));
}

/// These decoders read only files, and cv::imdecode would write one to disk for them.
File as_file(const ByteSource& source) {
  File file(::memfd_create("image", MFD_CLOEXEC));
  file.write(source.bytes());
  return file;
}

BadImage undecodable() {
  return {ProblemKind::corrupt, "it is truncated, damaged, or a variant that OpenCV cannot decode"};
}

void decode_with_opencv(const File& file, PixelSink& sink) {
  cv::Mat image = cv::imread(file.alias(), cv::IMREAD_UNCHANGED);
  if (image.empty()) throw undecodable();
  const bool has_color = image.channels() >= 3;
  for (int y = 0; has_color && y < image.rows; ++y) {  // BGR to RGB, in place.
    for (int x = 0; x < image.cols; ++x) std::swap(image.ptr<float>(y, x)[0], image.ptr<float>(y, x)[2]);
  }
  emit(image, has_color ? ColorModel::rgb : ColorModel::gray, sink);
}

void read_hdr(const ByteSource& source, PixelSink& sink) {
  const std::string_view text = as_text(source.bytes());
  std::istringstream size(std::string(text.substr(std::min(text.find("\n-Y"), text.size()), 64)));
  ImageInfo info{.samples = 3};
  char axis = 0;
  if (!(size >> axis >> axis >> info.height >> axis >> axis >> info.width)) throw undecodable();
  reserve_floats(info, sink);
  decode_with_opencv(as_file(source), sink);
}

/// OpenCV asks for channels by name and fills missing ones with zeros, so the names are checked first.
void read_exr(const ByteSource& source, PixelSink& sink) try {
  const File file = as_file(source);
  Imf::InputFile exr(file.alias().c_str());
  const Imf::ChannelList& channels = exr.header().channels();
  std::vector<std::string> names;
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) names.emplace_back(channel.name());
  const auto count = [&](const std::set<std::string>& wanted) {
    return static_cast<size_t>(std::ranges::count_if(names, [&](const auto& name) { return wanted.contains(name); }));
  };
  const bool is_rgb = count({"R", "G", "B"}) == 3;
  const bool is_luminance = count({"Y"}) == 1 && count({"Y", "RY", "BY", "A"}) == names.size();
  const bool is_single = names.size() == 1 && names[0].size() == 1;
  if (!is_rgb && !is_luminance && !is_single) {
    throw BadImage(ProblemKind::unsupported,
                   "an EXR with the channels " + list_of(names) + " is not supported; save them as TIFF or .npy");
  }
  const Imath::Box2i window = exr.header().dataWindow();
  const cv::Size size(window.size().x + 1, window.size().y + 1);
  const uint64_t samples = is_single ? 1 : (is_rgb || count({"RY", "BY"}) > 0 ? 3 : 1) + count({"A"});
  reserve_floats(
      {.width = static_cast<uint64_t>(size.width), .height = static_cast<uint64_t>(size.height), .samples = samples},
      sink);
  if (is_rgb || is_luminance) {
    decode_with_opencv(file, sink);
    if (is_rgb && samples != names.size()) sink.note(Note::channels_dropped);
    return;
  }
  const cv::Mat gray(size, CV_32F);  // For example a depth map's Z, which OpenCV does not read.
  Imf::FrameBuffer frame;
  frame.insert(names[0], Imf::Slice::Make(Imf::FLOAT, gray.data, window));
  exr.setFrameBuffer(frame);
  exr.readPixels(window.min.y, window.max.y);
  emit(gray, ColorModel::gray, sink);
} catch (const Iex::BaseExc& error) {  // Its message names the temporary file.
  if (std::string_view(error.what()).find("end of file") == std::string_view::npos) throw undecodable();
  throw BadImage(ProblemKind::truncated, "the file is shorter than its header says");
}

void handle(const std::string& request, const ByteSource& source, PixelSink& sink) try {
  if (request == "exr") return read_exr(source, sink);
  if (request == "hdr") return read_hdr(source, sink);
  resize(request, source, sink);
} catch (const cv::Exception& error) {
  if (error.code == cv::Error::StsNoMem) throw std::bad_alloc();
  throw request == "exr" || request == "hdr" ? undecodable()
                                             : BadImage(ProblemKind::unsupported, "OpenCV cannot resize it");
}

}  // namespace
}  // namespace pixstat

int main() {
  cv::setNumThreads(0);
  pixstat::serve(pixstat::handle);
}
