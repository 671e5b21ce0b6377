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

/// The regular file whose headers begin at `offset`, at a tenth of libarchive's cost. None unless they say no more than
/// its name, size, owner and times, and the tar holds all of it: libarchive judges everything else.
std::optional<TarMember> plain_tar_member(const ByteSource& tar, uint64_t offset);

}  // namespace pixstat::inline formats
