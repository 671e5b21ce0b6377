// The offsets of fields are from section 4.3 of PKWARE's APPNOTE.
#include "core/formats/archives/zip_directory.hpp"

#include <isa-l/crc.h>
#include <libdeflate.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/base/handle.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint32_t is_in_zip64 = 0xFFFFFFFF;
constexpr uint32_t dos_folder = 0x10;

uint16_t short_at(Bytes record, size_t offset) {
  return load_little_endian<uint16_t>(&record[offset]);
}

uint32_t long_at(Bytes record, size_t offset) {
  return load_little_endian<uint32_t>(&record[offset]);
}

/// Nothing unless the end records follow the directory directly, and end the file.
std::optional<ZipEnd> find_directory(Stream& zip) {
  const uint64_t size = zip.seekable_size().value_or(0);
  const uint64_t tail_offset = size - std::min<uint64_t>(size, 1024);
  zip.seek(tail_offset);
  const Bytes tail = zip.peek(size - tail_offset);
  const std::optional<ZipEnd> end = find_zip_end(tail);
  if (!end || !end->ends_file || end->directory_begin > size || end->directory_end != tail_offset + end->at)
    return std::nullopt;
  return end;
}

/// `extras` holds the fields that did not fit `record`.
std::optional<ZipDirectory::Member> read_directory_record(Bytes record, Bytes extras) {
  ZipDirectory::Member member{long_at(record, 42), long_at(record, 20), long_at(record, 24), long_at(record, 16),
                              short_at(record, 10) == 8};
  const bool has_sizes = member.size != is_in_zip64 && member.packed_size != is_in_zip64;
  const bool is_encrypted = short_at(record, 8) % 2 != 0;
  member.is_plain = has_sizes && member.size > 0 && !is_encrypted && (member.is_deflated || short_at(record, 10) == 0);
  const uint32_t attributes = long_at(record, 38);  // Those of Unix above, and those of DOS below.
  const uint32_t type = attributes >> 16 & S_IFMT;
  member.is_ordinary_file = !is_encrypted && (type == 0 || type == S_IFREG) && (attributes & dos_folder) == 0;
  if (member.header_offset != is_in_zip64) return member;

  const size_t at = 4U + (member.size == is_in_zip64 ? 8 : 0) + (member.packed_size == is_in_zip64 ? 8 : 0);
  for (; extras.size() >= at + 8; extras = extras.subspan(std::min<size_t>(extras.size(), 4U + short_at(extras, 2)))) {
    if (short_at(extras, 0) != 1) continue;
    member.header_offset = load_little_endian<uint64_t>(&extras[at]);
    return member;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ZipEnd> find_zip_end(Bytes tail) {
  constexpr size_t record_bytes = 22;
  constexpr size_t zip64_records_bytes = 56 + 20;
  if (tail.size() < record_bytes) return std::nullopt;
  size_t at = as_text(tail).rfind("PK\5\6", tail.size() - record_bytes);
  if (at == std::string_view::npos) return std::nullopt;
  const bool ends_file = tail.size() - at == record_bytes + short_at(tail, at + 20);
  if (at < zip64_records_bytes || !has_at(tail, at - zip64_records_bytes, "PK\6\6")) {
    const uint64_t begin = long_at(tail, at + 16);
    return ZipEnd{at, short_at(tail, at + 10), begin, begin + long_at(tail, at + 12), ends_file};
  }
  at -= zip64_records_bytes;
  const auto field = [&](size_t offset) { return load_little_endian<uint64_t>(&tail[at + offset]); };
  return ZipEnd{at, field(32), field(48), field(48) + field(40), ends_file};
}

bool list_zip(Stream& zip, const OnZipMember& on_member) {
  constexpr unsigned utf8_flag = 1U << 11;
  constexpr size_t record_bytes = 46;
  const auto place = find_directory(zip);
  if (!place) return false;
  Buffer record(record_bytes);
  for (zip.seek(place->directory_begin); zip.position() < place->directory_end;) {
    record.resize(record_bytes);
    if (zip.read(record.writable()) < record_bytes || !has_at(record.bytes(), 0, "PK\1\2")) return false;
    const size_t extras_at = record_bytes + short_at(record.bytes(), 28);
    const size_t extras_size = short_at(record.bytes(), 30);
    record.resize(extras_at + extras_size + short_at(record.bytes(), 32));
    if (zip.read(record.writable().subspan(record_bytes)) < record.size() - record_bytes) return false;
    const auto member = read_directory_record(record.bytes(), record.bytes().subspan(extras_at, extras_size));
    if (!member) return false;
    on_member(*member, as_text(record.bytes()).substr(record_bytes, extras_at - record_bytes),
              (short_at(record.bytes(), 8) & utf8_flag) != 0);
  }
  return true;
}

ZipDirectory::ZipDirectory(Stream& zip) {
  if (!list_zip(zip, [&](const Member& member, std::string_view, bool) { members_.push_back(member); }))
    members_.clear();
  std::ranges::sort(members_, {}, &Member::header_offset);
  zip.seek(0);
}

const ZipDirectory::Member* ZipDirectory::find(uint64_t data_offset, uint64_t size) const {
  const auto after = std::ranges::lower_bound(members_, data_offset, {}, &Member::header_offset);
  return after != members_.begin() && after[-1].is_plain && after[-1].size == size ? &after[-1] : nullptr;
}

std::optional<Buffer> unpack(const ZipDirectory::Member& member, Buffer packed) {
  Buffer bytes = std::move(packed);
  if (member.is_deflated) {
    thread_local const Handle<libdeflate_decompressor, libdeflate_free_decompressor> inflater(
        allocated(libdeflate_alloc_decompressor()));
    Buffer deflated = std::exchange(bytes, Buffer(member.size));
    if (libdeflate_deflate_decompress(inflater.get(), deflated.data(), deflated.size(), bytes.data(), bytes.size(),
                                      nullptr) != LIBDEFLATE_SUCCESS)
      return std::nullopt;
  }
  if (bytes.size() != member.size || crc32_gzip_refl(0, bytes.data(), bytes.size()) != member.crc) return std::nullopt;
  return bytes;
}

}  // namespace pixstat::inline formats
