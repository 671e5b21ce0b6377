#pragma once

#include <arrow/util/type_fwd.h>

#include "helpers/arrow/input.hpp"

namespace pixstat {

/// Where a Parquet page or an Arrow buffer lies, and how it is stored.
struct StoredRange {
  uint64_t offset = 0;
  uint64_t size = 0;
  arrow::Compression::type codec = arrow::Compression::UNCOMPRESSED;
  uint64_t plain_size = 0;
};

/// Decompresses a range from front to back, in little memory.
class Unpacker {
 public:
  virtual ~Unpacker() = default;
  /// Valid until the next call. Empty if it cannot go on, so that only `unpack_whole` can tell what the range holds.
  virtual Bytes next() = 0;
};

/// Null for a codec that works only on whole ranges. The window must outlive it.
std::unique_ptr<Unpacker> open_unpacker(FileWindow& window, const StoredRange& range);
std::unique_ptr<Unpacker> open_snappy(FileWindow& window, const StoredRange& range);

Buffer unpack_whole(FileWindow& window, const StoredRange& range);

}  // namespace pixstat
