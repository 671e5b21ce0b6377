#pragma once

#include <parquet/metadata.h>

#include "helpers/arrow/table.hpp"

namespace pixstat {

/// `column` must outlive the reader, and be of the type BYTE_ARRAY.
std::unique_ptr<LeafReader> read_column_chunk(const Input& input, const parquet::ColumnDescriptor& column,
                                              const parquet::ColumnChunkMetaData& chunk, uint64_t rows);

}  // namespace pixstat
