#pragma once

#include <optional>

#include "core/base/bytes.hpp"

namespace pixstat::inline formats {

/// A box of an ISO media file, such as HEIF or JPEG XL's container.
struct IsoBox {
  std::string_view type;
  /// As much of it as there is.
  Bytes content;
  bool is_cut = false;
};

/// Takes the first box off `rest`. There is none at the end, and after a size that no box can have.
inline std::optional<IsoBox> next_iso_box(Bytes& rest) {
  if (rest.empty()) return std::nullopt;
  const Bytes bytes = std::exchange(rest, {});
  const size_t header = has_at(bytes, 0, {"\0\0\0\1", 4}) ? 16 : 8;
  if (bytes.size() < header) return IsoBox{.is_cut = true};
  uint64_t size = header == 16 ? load_big_endian<uint64_t>(&bytes[8]) : load_big_endian<uint32_t>(bytes.data());
  if (size == 0) size = bytes.size();
  if (size < header) return std::nullopt;
  if (size < bytes.size()) rest = bytes.subspan(size);
  return IsoBox{as_text(bytes.subspan(4, 4)), bytes.subspan(header, bytes.size() - rest.size() - header),
                size > bytes.size()};
}

}  // namespace pixstat::inline formats
