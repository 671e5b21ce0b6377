// The offsets of fields are from the ustar format in POSIX's description of pax.
#include "core/formats/archives/tar_header.hpp"

#include <array>
#include <charconv>
#include <numeric>
#include <utility>

#include "core/base/path.hpp"

namespace pixstat::inline formats {
namespace {

/// A pax header, its records, and the member's own.
constexpr size_t tar_header_bytes = 3 * tar_block_bytes;
/// Copying a member of up to this size costs less than a system call for the next header.
constexpr size_t max_copied_member_bytes = size_t{6} << 10;
constexpr size_t tar_window_bytes = size_t{64} << 10;

std::string_view text_field(Bytes header, size_t offset, size_t size) {
  const std::string_view field = as_text(header).substr(offset, size);
  return field.substr(0, field.find('\0'));
}

std::optional<uint64_t> octal_field(Bytes header, size_t offset, size_t size) {
  const std::string_view field = as_text(header).substr(offset, size);
  uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(field.begin() + std::min(field.find_first_not_of(' '), size), field.end(), value, 8);
  return error == std::errc() && (end == field.end() || *end == ' ' || *end == 0) ? std::optional(value) : std::nullopt;
}

/// None for a header that is damaged, or from before POSIX.
std::optional<uint64_t> size_in(Bytes header) {
  return has_at(header, 257, "ustar") && has_tar_checksum(header) ? octal_field(header, 124, 12) : std::nullopt;
}

/// Each record is "LENGTH KEY=VALUE\n". Python's tarfile writes one for every member, with the fraction of its time.
bool has_only_times_and_owners(std::string_view records) {
  constexpr std::array<std::string_view, 7> keys{
      " mtime=", " atime=", " ctime=", " uid=", " gid=", " uname=", " gname="};
  for (size_t length = 0; !records.empty(); records.remove_prefix(length)) {
    const auto [end, error] = std::from_chars(records.begin(), records.end(), length);
    if (error != std::errc() || length > records.size() || end >= records.begin() + length) return false;
    const std::string_view rest(end, records.begin() + length);
    if (!rest.ends_with('\n') || std::ranges::none_of(keys, [&](auto key) { return rest.starts_with(key); }))
      return false;
  }
  return true;
}

}  // namespace

bool has_tar_checksum(Bytes header) {
  const Bytes field = header.subspan(148, 8);
  const unsigned sum = std::accumulate(header.begin(), header.begin() + tar_block_bytes, 0U);
  // It counts its own field as blanks.
  return octal_field(header, 148, 8) == sum - std::accumulate(field.begin(), field.end(), 0U) + 8 * ' ';
}

/// Shorter than `tar_header_bytes` only at the end of the file.
Bytes TarHeaders::blocks_at(uint64_t offset) {
  const bool is_near = offset - std::exchange(last_offset_, offset) <= max_copied_member_bytes;
  if (offset < window_offset_ || offset + tar_header_bytes > window_offset_ + window_.size()) {
    window_.resize(is_near ? tar_window_bytes : tar_header_bytes);
    window_.resize(tar_->read_at(window_offset_ = offset, window_.writable()));
  }
  return window_.bytes().subspan(offset - window_offset_);
}

std::optional<TarMember> TarHeaders::plain_member(uint64_t offset) {
  constexpr size_t type_at = 156;
  Bytes header = blocks_at(offset);
  if (header.size() < tar_header_bytes) return std::nullopt;
  if (header[type_at] == 'x') {
    const uint64_t size = size_in(header).value_or(0);
    if (tar_bytes_of(size) != tar_block_bytes || !has_only_times_and_owners(as_text(header).substr(512, size)))
      return std::nullopt;
    header = header.subspan(2 * tar_block_bytes);
    offset += 2 * tar_block_bytes;
  }
  offset += tar_block_bytes;
  const std::optional<uint64_t> size = size_in(header);
  if (header[type_at] != '0' || !size || offset + tar_bytes_of(*size) > tar_->size()) return std::nullopt;
  const bool is_gnu = has_at(header, 262, "  ");  // It has other things where the prefix would be.
  const std::string_view prefix = is_gnu ? "" : text_field(header, 345, 155);
  const std::string_view name = text_field(header, 0, 100);
  return TarMember{prefix.empty() ? normal_path(name) : normal_path(join_path(prefix, name)), offset, *size};
}

}  // namespace pixstat::inline formats
