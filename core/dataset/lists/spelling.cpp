#include "core/dataset/lists/spelling.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/base/bytes.hpp"
#include "core/base/encoding.hpp"

namespace pixstat::inline dataset {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

bool is_utf8(std::string_view text) {
  return ::utf8proc_decompose(as_bytes(text).data(), std::ssize(text), nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::string standard_spelling(std::string_view name) {
  if (is_ascii(name)) return std::string(name);
  const std::string text = is_utf8(name) ? std::string(name) : to_utf8(std::string(name), "WINDOWS-1252");
  const std::unique_ptr<void, void (*)(void*)> composed(::utf8proc_NFC(reinterpret_cast<const uint8_t*>(text.c_str())),
                                                        std::free);
  return composed ? static_cast<const char*>(composed.get()) : text;
}

}  // namespace pixstat::inline dataset
