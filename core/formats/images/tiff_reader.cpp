#include "core/formats/images/tiff_reader.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/base/limits.hpp"
#include "core/base/shortage.hpp"

namespace pixstat::inline formats {
namespace {

/// The warnings during the reading of pixels that do not mean damage.
constexpr std::array<std::string_view, 6> harmless_warnings{"Old-style LZW codes",
                                                            "JPEG strip size exceeds expected",
                                                            "The JPEG strip/tile is encoded with progressive",
                                                            "old-style JPEG compress",
                                                            "Subsampling",
                                                            "extraneous bytes before marker"};

/// What libtiff and its codecs say of valid files that they are too old for, or were built without the means to read.
constexpr std::array<std::string_view, 17> missing_features{"is not configured",
                                                            "decoding is not implemented",
                                                            "support missing",
                                                            "\"Predictor\"",
                                                            "Unsupported JPEG data precision",
                                                            "Unsupported JPEG process",
                                                            "feature was omitted",
                                                            "arithmetic coding",
                                                            "would require libjpeg to allocate",
                                                            "Unsupported BitsPerSample",
                                                            "not supported for this compression scheme",
                                                            "Multistrip images not supported",
                                                            "scanline oriented access is not supported",
                                                            "WEBP driver",
                                                            "Frame requires too much memory",
                                                            "unsupported options",
                                                            "Unsupported combination of SampleFormat"};

bool mentions(std::string_view message, std::span<const std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view it) { return message.find(it) != std::string_view::npos; });
}

std::string message_of(const char* format, va_list arguments) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

}  // namespace

TiffReader::TiffReader(const ByteSource& file) : file_(file) {
  const Handle<TIFFOpenOptions, TIFFOpenOptionsFree> options(allocated(TIFFOpenOptionsAlloc()));
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), limits::decoder_bytes);
  const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t handle) -> toff_t { return static_cast<TiffReader*>(handle)->file_.size(); };
  tiff_.reset(TIFFClientOpenExt("TIFF", "rm", this, read, write, seek, close, size, nullptr, nullptr, options.get()));
  if (!tiff_) check(false);
  begin_page();
}

void TiffReader::go_to(uint64_t directory) {
  read_past_end_ = false;
  first_error_.reset();
  if (TIFFSetSubDirectory(get(), directory) == 0) check(false);
  begin_page();
}

void TiffReader::begin_page() {
  if (field<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
      field<uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
    TIFFSetField(get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  // Errors in other tags do not affect the pixels, unless the file ends among them: a table or a nodata
  // value may be gone.
  if (read_past_end_ || failure_) check(false);
  if (first_error_) throw_if_allocation_failed();
  first_error_.reset();
  missing_feature_.reset();
}

void TiffReader::check(bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (succeeded && !first_error_) return;
  if (read_past_end_) throw BadImage(ProblemKind::truncated, "the file ends before data that it points to");
  if (missing_feature_) throw BadImage(ProblemKind::unsupported, "this libtiff cannot decode it: " + *missing_feature_);
  throw BadImage(ProblemKind::corrupt, first_error_.value_or("libtiff cannot read it"));
}

void TiffReader::take_message(const char* format, va_list arguments, bool is_error) noexcept try {
  std::string message = message_of(format, arguments);
  if (is_error && mentions(message, missing_features)) missing_feature_ = message;
  if (is_error || (!first_error_ && !mentions(message, harmless_warnings))) first_error_ = std::move(message);
} catch (...) {
  failure_ = std::current_exception();  // It must not pass through libtiff.
}

tmsize_t TiffReader::read(thandle_t handle, void* into, tmsize_t size) {
  auto& self = *static_cast<TiffReader*>(handle);
  try {
    const size_t count = self.file_.read_at(self.position_, {static_cast<uint8_t*>(into), static_cast<size_t>(size)});
    self.position_ += count;
    self.read_past_end_ = self.read_past_end_ || count < static_cast<size_t>(size);
    return static_cast<tmsize_t>(count);
  } catch (...) {
    self.failure_ = std::current_exception();
    return -1;
  }
}

toff_t TiffReader::seek(thandle_t handle, toff_t offset, int whence) {
  auto& self = *static_cast<TiffReader*>(handle);
  if (whence == SEEK_CUR) offset += self.position_;
  if (whence == SEEK_END) offset += self.file_.size();
  return self.position_ = offset;
}

int TiffReader::on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
  static_cast<TiffReader*>(handle)->take_message(format, arguments, true);
  return 1;  // Stops libtiff from printing it.
}

int TiffReader::on_warning(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format,
                           va_list arguments) {
  static_cast<TiffReader*>(handle)->take_message(format, arguments, false);
  return 1;
}

}  // namespace pixstat::inline formats
