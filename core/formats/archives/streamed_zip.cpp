// The records are those of PKWARE's APPNOTE, 4.3.14 to 4.3.16.
#include "core/formats/archives/streamed_zip.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t end_record_bytes = 22;
constexpr size_t zip64_locator_bytes = 20;
constexpr size_t zip64_record_bytes = 56;
/// The records, the longest comment, and as much padding again.
constexpr size_t tail_bytes = size_t{128} << 10;

struct ZipEnd {
  /// Where in the tail its records begin.
  size_t at;
  // Some writers let these wrap rather than use zip64, so only their low bits are compared.
  uint16_t entries;
  uint32_t directory_end;
};

std::optional<ZipEnd> find_end(Bytes tail) {
  if (tail.size() < end_record_bytes) return std::nullopt;
  size_t at = as_text(tail).rfind("PK\5\6", tail.size() - end_record_bytes);
  if (at == std::string_view::npos) return std::nullopt;
  const auto u16 = [&](size_t offset) { return load_little_endian<uint16_t>(&tail[at + offset]); };
  const auto u32 = [&](size_t offset) { return load_little_endian<uint32_t>(&tail[at + offset]); };
  const size_t zip64_bytes = zip64_record_bytes + zip64_locator_bytes;
  if (at < zip64_bytes || !has_at(tail, at - zip64_bytes, "PK\6\6")) return ZipEnd{at, u16(10), u32(12) + u32(16)};
  at -= zip64_bytes;
  return ZipEnd{at, u16(32), u32(40) + u32(48)};
}

}  // namespace

size_t StreamedZip::fetch(uint64_t /*position*/, MutableBytes into) {
  const size_t count = input_.read(into);
  if (tail_.size() > 8 * tail_bytes) tail_.erase(0, tail_.size() - tail_bytes);
  tail_ += as_text(into.first(count));
  return count;
}

void StreamedZip::check_end(uint64_t entries) {
  drain();
  const std::optional<ZipEnd> end = find_end(as_bytes(tail_));
  if (!end) throw BrokenContainer("is cut short in its directory");
  if (end->directory_end != static_cast<uint32_t>(position() - tail_.size() + end->at)) {
    throw BrokenContainer("is damaged, or is several zips joined");
  }
  if (end->entries != static_cast<uint16_t>(entries)) {
    throw BrokenContainer(fmt::format("is damaged or was edited in place: it holds {}, and its directory lists others",
                                      count_of(entries, "member")));
  }
}

}  // namespace pixstat::inline formats
