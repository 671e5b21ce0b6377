#include "core/base/base64.hpp"

#include <nettle/base64.h>

namespace pixstat::inline base {

std::string to_base64(Bytes bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), bytes.data());
  return text;
}

std::optional<Buffer> from_base64(std::string_view text) {
  base64_decode_ctx state{};
  base64_decode_init(&state);
  size_t size = BASE64_DECODE_LENGTH(text.size());
  Buffer bytes(size);
  if (base64_decode_update(&state, &size, bytes.data(), text.size(), text.data()) == 0) return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace pixstat::inline base
