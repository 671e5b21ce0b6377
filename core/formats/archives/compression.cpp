#include "core/formats/archives/compression.hpp"

#include <fmt/format.h>

#include "core/base/inflate.hpp"
#include "core/formats/archives/archive.hpp"

namespace pixstat::inline formats {
namespace {

constexpr std::string_view gzip_signature = "\x1F\x8B\x08";

/// libarchive 3.6 does not verify gzip's checksum.
class InflatedStream : public Stream {
 public:
  InflatedStream(Inflater::Wrapper wrapper, Stream& compressed)
      : inflater_(wrapper, [&compressed] { return compressed.next_piece(); }) {}

 private:
  size_t fetch(uint64_t /*position*/, MutableBytes into) override try {
    return inflater_.read(into);
  } catch (const InflateError& error) {
    throw BrokenContainer(error.cut() ? "is cut short" : fmt::format("is damaged: {}", error.what()));
  }

  Inflater inflater_;
};

}  // namespace

bool is_compressed(Bytes head) {
  const bool bzip2 = has_at(head, 0, "BZh") && has_at(head, 4, "1AY&SY");
  const bool zstd = has_at(head, 0, "\x28\xB5\x2F\xFD") || has_at(head, 1, "\x2A\x4D\x18");  // Or a skippable frame.
  return has_at(head, 0, gzip_signature) || bzip2 || zstd || has_at(head, 0, "\3757zXZ");
}

std::unique_ptr<Stream> open_compressed(Stream& stream) {
  const Bytes head = stream.peek(10);
  if (has_at(head, 0, gzip_signature)) return std::make_unique<InflatedStream>(Inflater::Wrapper::gzip, stream);
  return is_compressed(head) ? open_libarchive_filter(stream) : nullptr;
}

std::unique_ptr<Stream> open_zlib(Stream& stream) {
  return std::make_unique<InflatedStream>(Inflater::Wrapper::joined_zlib, stream);
}

Buffer zlib_start(Bytes head, size_t size) try {
  if (head.size() < 2 || (head[0] & 0x8F) != 8 || load_big_endian<uint16_t>(head.data()) % 31 != 0) return {};
  Buffer start(size);
  start.resize(Inflater(Inflater::Wrapper::zlib, [&] { return std::exchange(head, {}); }).read(start.writable()));
  return start;
} catch (const InflateError&) {
  return {};
}

}  // namespace pixstat::inline formats
