#pragma once

#include <string>

#include "core/fs/stream.hpp"

namespace pixstat::inline formats {

/// A zip that cannot seek. libarchive then skips damage and never reads the directory, so this keeps the last
/// bytes that went by, to hold what was read against them.
class StreamedZip : public Stream {
 public:
  explicit StreamedZip(Stream& input) : input_(input) {}

  /// Reads to the end. Throws BrokenContainer unless the zip ends whole there, and lists this many entries.
  void check_end(uint64_t entries);

 private:
  size_t fetch(uint64_t position, MutableBytes into) override;

  Stream& input_;
  std::string tail_;
};

}  // namespace pixstat::inline formats
