#pragma once

#include <optional>
#include <string>

#include "core/fs/byte_source.hpp"

namespace pixstat::inline formats {

inline constexpr size_t tar_block_bytes = 512;

/// With its padding.
constexpr uint64_t tar_bytes_of(uint64_t size) {
  return (size + tar_block_bytes - 1) / tar_block_bytes * tar_block_bytes;
}

/// Takes a whole block.
bool has_tar_checksum(Bytes header);

struct TarMember {
  std::string name;
  uint64_t offset;
  uint64_t size;
};

/// Reads the headers of a tar on disk, at a tenth of libarchive's cost.
class TarHeaders {
 public:
  explicit TarHeaders(SharedBytes tar) : tar_(std::move(tar)) {}

  /// The regular file whose headers begin at `offset`. None unless they say no more than its name, size, owner and
  /// times, and the tar holds all of it: libarchive judges everything else.
  std::optional<TarMember> plain_member(uint64_t offset);

 private:
  Bytes blocks_at(uint64_t offset);

  SharedBytes tar_;
  Buffer window_;
  uint64_t window_offset_ = 0;
  uint64_t last_offset_ = 0;
};

}  // namespace pixstat::inline formats
