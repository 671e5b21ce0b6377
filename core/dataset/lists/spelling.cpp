#include "core/dataset/lists/spelling.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/base/bytes.hpp"

namespace pixstat::inline dataset {
namespace {

/// `map` is one of utf8proc's, which give null for a text that is not UTF-8.
std::string mapped(const std::string& text, uint8_t* (*map)(const uint8_t*)) {
  const std::unique_ptr<void, void (*)(void*)> result(map(as_bytes(text).data()), std::free);
  return result ? static_cast<const char*>(result.get()) : text;
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

bool is_utf8(std::string_view text) {
  return ::utf8proc_decompose(as_bytes(text).data(), std::ssize(text), nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::string standard_spelling(std::string_view name) {
  return is_ascii(name) ? std::string(name) : mapped(std::string(name), ::utf8proc_NFC);
}

std::string case_folded(std::string_view text) {
  return mapped(std::string(text), ::utf8proc_NFKC_Casefold);
}

}  // namespace pixstat::inline dataset
