#include "core/formats/images/tiff_reader.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/base/limits.hpp"

namespace pixstat {
namespace {

/// The warnings during the reading of pixels that do not mean damage.
constexpr std::array<std::string_view, 6> harmless_warnings{"Old-style LZW codes",
                                                            "JPEG strip size exceeds expected",
                                                            "The JPEG strip/tile is encoded with progressive",
                                                            "old-style JPEG compress",
                                                            "Subsampling",
                                                            "extraneous bytes before marker"};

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
  if (read_past_end_) check(false);
  first_error_.reset();
}

void TiffReader::check(bool succeeded) const {
  if (read_error_) std::rethrow_exception(read_error_);
  if (succeeded && !first_error_) return;
  if (read_past_end_) throw BadImage(ProblemKind::truncated, "the file ends before data that it points to");
  throw BadImage(ProblemKind::corrupt, first_error_.value_or("libtiff cannot read it"));
}

tmsize_t TiffReader::read(thandle_t handle, void* into, tmsize_t size) {
  auto& self = *static_cast<TiffReader*>(handle);
  try {
    const size_t count = self.file_.read_at(self.position_, {static_cast<uint8_t*>(into), static_cast<size_t>(size)});
    self.position_ += count;
    self.read_past_end_ = self.read_past_end_ || count < static_cast<size_t>(size);
    return static_cast<tmsize_t>(count);
  } catch (...) {
    self.read_error_ = std::current_exception();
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
  static_cast<TiffReader*>(handle)->first_error_ = message_of(format, arguments);
  return 1;  // Stops libtiff from printing it.
}

int TiffReader::on_warning(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format,
                           va_list arguments) {
  auto& self = *static_cast<TiffReader*>(handle);
  std::string message = message_of(format, arguments);
  const auto is_part = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  if (!self.first_error_ && std::none_of(harmless_warnings.begin(), harmless_warnings.end(), is_part)) {
    self.first_error_ = std::move(message);
  }
  return 1;
}

}  // namespace pixstat
