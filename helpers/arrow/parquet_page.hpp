#pragma once

#include <parquet/types.h>

#include "helpers/arrow/extent.hpp"

namespace pixstat {

/// Arrow's own reader of pages holds each one twice, and a page may have hundreds of MB. This one only locates them.
struct ParquetPage {
  parquet::PageType::type type = parquet::PageType::UNDEFINED;
  parquet::Encoding::type encoding = parquet::Encoding::UNKNOWN;
  /// With the nulls.
  uint64_t values = 0;
  /// In a page of version 2, they lie before `body` and are never compressed. Otherwise they begin the body.
  std::string repetition_levels;
  std::string definition_levels;
  StoredRange body;
};

/// The page that begins at `offset`, in a column chunk that ends at `end`. Its checksum is verified if it has one.
ParquetPage read_page(FileWindow& window, uint64_t offset, uint64_t end, arrow::Compression::type codec);

}  // namespace pixstat
