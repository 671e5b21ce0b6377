#include "core/formats/archives/streamed_zip.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/formats/archives/zip_directory.hpp"

namespace pixstat::inline formats {
namespace {

/// The records, the longest comment, and as much padding again.
constexpr size_t tail_bytes = size_t{128} << 10;

}  // namespace

size_t StreamedZip::fetch(uint64_t /*position*/, MutableBytes into) {
  const size_t count = input_.read(into);
  if (tail_.size() > 8 * tail_bytes) tail_.erase(0, tail_.size() - tail_bytes);
  tail_ += as_text(into.first(count));
  return count;
}

void StreamedZip::check_end(uint64_t entries) {
  drain();
  const std::optional<ZipEnd> end = find_zip_end(as_bytes(tail_));
  if (!end) throw BrokenContainer("is cut short in its directory");
  // Some writers let these fields wrap rather than use zip64, so only their low bits are compared.
  if (static_cast<uint32_t>(end->directory_end) != static_cast<uint32_t>(position() - tail_.size() + end->at)) {
    throw BrokenContainer("is damaged, or is several zips joined");
  }
  if (static_cast<uint16_t>(end->entries) != static_cast<uint16_t>(entries)) {
    throw BrokenContainer(fmt::format("is damaged or was edited in place: it holds {}, and its directory lists others",
                                      count_of(entries, "member")));
  }
}

}  // namespace pixstat::inline formats
