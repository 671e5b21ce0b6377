#include "core/dataset/lists/spelling.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/base/bytes.hpp"

namespace pixstat {
namespace {

/// The text itself if it is not in that encoding.
std::string from_windows_1252(std::string text) {
  iconv_t converter = ::iconv_open("UTF-8", "WINDOWS-1252");
  if (reinterpret_cast<intptr_t>(converter) == -1) return text;
  std::string converted(3 * text.size(), '\0');
  char* in = text.data();
  char* out = converted.data();
  size_t in_left = text.size();
  size_t out_left = converted.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  return in_left == 0 ? converted.substr(0, converted.size() - out_left) : text;
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

bool is_utf8(std::string_view text) {
  return ::utf8proc_decompose(as_bytes(text).data(), std::ssize(text), nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::string standard_spelling(std::string_view name) {
  if (is_ascii(name)) return std::string(name);
  const std::string text = is_utf8(name) ? std::string(name) : from_windows_1252(std::string(name));
  const std::unique_ptr<void, void (*)(void*)> composed(::utf8proc_NFC(reinterpret_cast<const uint8_t*>(text.c_str())),
                                                        std::free);
  return composed ? static_cast<const char*>(composed.get()) : text;
}

}  // namespace pixstat
