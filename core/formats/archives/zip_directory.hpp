#pragma once

#include <vector>

#include "core/fs/stream.hpp"

namespace pixstat::inline formats {

/// What a zip's central directory says about how members are stored, which libarchive knows but does not tell.
class ZipDirectory {
 public:
  struct Member {
    uint64_t header_offset;
    uint64_t packed_size;
    uint32_t size;
    uint32_t crc;
    bool is_deflated;
    /// The member is stored or deflated, neither empty nor encrypted, and smaller than 4 GiB.
    bool is_plain;
    /// Its attributes are not those of a link, a folder or a device, and it is not encrypted.
    bool is_ordinary_file;
  };

  ZipDirectory() = default;
  /// Empty for a zip that is at all unusual, which libarchive then judges. The stream must seek, and is left at its
  /// start.
  explicit ZipDirectory(Stream& zip);

  /// The plain member of this size whose data begins here, or null.
  const Member* find(uint64_t data_offset, uint64_t size) const;

 private:
  std::vector<Member> members_;
};

/// What the records at a zip's end say.
struct ZipEnd {
  /// Where in the tail the records begin.
  size_t at;
  uint64_t entries;
  uint64_t directory_begin;
  uint64_t directory_end;
  /// Nothing but their comment follows the records.
  bool ends_file;
};

/// `tail` is a zip's last bytes.
std::optional<ZipEnd> find_zip_end(Bytes tail);

using OnZipMember = std::function<void(const ZipDirectory::Member& member, std::string_view name, bool is_utf8)>;
/// Goes through the central directory. False, perhaps after some members, for a zip that is at all unusual.
bool list_zip(Stream& zip, const OnZipMember& on_member);

/// Nothing if the data or its checksum is wrong.
std::optional<Buffer> unpack(const ZipDirectory::Member& member, Buffer packed);

}  // namespace pixstat::inline formats
