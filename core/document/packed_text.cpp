#include "core/document/packed_text.hpp"

#include <libdeflate.h>

#include <utility>

#include "core/base/base64.hpp"
#include "core/base/handle.hpp"
#include "core/base/inflate.hpp"

namespace pixstat::inline document {
namespace {

/// What packed data may inflate to, so that a small document cannot claim much memory.
size_t max_plain_bytes(size_t packed_bytes) {
  return 32 * packed_bytes;
}

Buffer deflated(std::string_view plain, int level) {
  const Handle<libdeflate_compressor, libdeflate_free_compressor> deflate(
      allocated(libdeflate_alloc_compressor(level)));
  Buffer packed(libdeflate_zlib_compress_bound(deflate.get(), plain.size()));
  packed.resize(libdeflate_zlib_compress(deflate.get(), plain.data(), plain.size(), packed.data(), packed.size()));
  return packed;
}

}  // namespace

std::string to_packed_text(std::string_view plain) {
  Buffer packed = deflated(plain, 1);
  if (plain.size() > max_plain_bytes(packed.size())) packed = deflated(plain, 0);
  return to_base64(packed.bytes());
}

std::optional<Buffer> from_packed_text(std::string_view text) try {
  const std::optional<Buffer> packed = from_base64(text);
  if (!packed) return std::nullopt;
  Bytes unread = packed->bytes();
  Inflater inflater(Inflater::Wrapper::zlib, [&] { return std::exchange(unread, {}); });
  Buffer plain(max_plain_bytes(packed->size()) + 1);
  const size_t size = inflater.read(plain.writable());
  if (size == plain.size()) return std::nullopt;
  plain.resize(size);
  return plain;
} catch (const InflateError&) {
  return std::nullopt;
}

}  // namespace pixstat::inline document
