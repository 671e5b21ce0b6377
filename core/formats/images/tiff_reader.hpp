#pragma once

#include <tiffio.h>

#include <cstdarg>
#include <exception>
#include <optional>
#include <string>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::inline formats {

/// A libtiff handle for one thread, which begins on a file's first page. It captures libtiff's errors and warnings.
class TiffReader {
 public:
  /// Throws BadImage.
  explicit TiffReader(const ByteSource& file);
  TiffReader(const TiffReader&) = delete;
  TiffReader& operator=(const TiffReader&) = delete;
  ~TiffReader() = default;

  TIFF* get() const { return tiff_.get(); }

  /// A tag of one number, or its default in the specification, or else `fallback`.
  template <class T>
  T field(uint32_t tag, T fallback = 0) const {
    TIFFGetFieldDefaulted(get(), tag, &fallback);
    return fallback;
  }

  /// Follows each read of pixels. It throws if the read failed, and also if libtiff only warned: a damaged JPEG or
  /// fax strip "succeeds".
  void check(bool succeeded) const;

  /// Turns to the directory at this offset. Throws BadImage.
  void go_to(uint64_t directory);

 private:
  void begin_page();
  void take_message(const char* format, va_list arguments, bool is_error) noexcept;
  static tmsize_t read(thandle_t handle, void* into, tmsize_t size);
  static toff_t seek(thandle_t handle, toff_t offset, int whence);
  static int on_error(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);
  static int on_warning(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);

  const ByteSource& file_;
  uint64_t position_ = 0;
  bool read_past_end_ = false;
  /// From reading or allocating.
  std::exception_ptr failure_;
  std::optional<std::string> missing_feature_;
  std::optional<std::string> first_error_;
  Handle<TIFF, TIFFClose> tiff_;
};

}  // namespace pixstat::inline formats
