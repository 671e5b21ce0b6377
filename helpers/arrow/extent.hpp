#pragma once

#include <optional>

#include "helpers/arrow/unpacker.hpp"

namespace pixstat {

/// The plain bytes of a page or a buffer, which may be of any size. Reading forwards takes little memory. Going back
/// in compressed data decompresses all of it, into a temporary file if it is large.
class Extent {
 public:
  /// It has a window of its own.
  Extent(const Input& input, const StoredRange& range);
  /// Small ranges that follow each other share a window.
  Extent(std::shared_ptr<FileWindow> window, const StoredRange& range);

  uint64_t size() const { return range_.plain_size; }
  void append(uint64_t position, uint64_t count, std::string& to);
  std::string read(uint64_t position, uint64_t count);
  template <class T>
  T load(uint64_t position) {
    return load_little_endian<T>(as_bytes(read(position, sizeof(T))).data());
  }

 private:
  /// At least one byte.
  Bytes from(uint64_t position);
  /// False if the unpacker cannot reach the end.
  bool spool();
  void load_whole();

  std::shared_ptr<FileWindow> window_;
  StoredRange range_;
  std::unique_ptr<Unpacker> unpacker_;
  std::optional<File> spooled_;
  /// All of it, or what was last read of `spooled_`.
  Buffer held_;
  /// In `unpacker_` or `held_`.
  Bytes piece_;
  uint64_t piece_at_ = 0;
};

}  // namespace pixstat
