#pragma once

#include "helpers/arrow/extent.hpp"
#include "helpers/arrow/flat_table.hpp"

namespace arrow {
class DataType;
}  // namespace arrow

namespace pixstat {

/// A message of Arrow's IPC format: a FlatBuffer, and a body that stays in the file.
struct IpcMessage {
  enum Kind : uint8_t { schema = 1, dictionary_batch, record_batch };

  /// None for the mark that ends a stream.
  static std::optional<IpcMessage> read(const Input& input, uint64_t offset);

  Kind kind() const;
  /// The Schema, DictionaryBatch or RecordBatch.
  FlatTable header() const;
  /// The RecordBatch, also that within a DictionaryBatch.
  FlatTable batch() const;
  uint64_t rows() const;

  std::string metadata;
  uint64_t body_offset = 0;
  uint64_t body_size = 0;
};

/// One field's part of a batch, without its children.
struct IpcArray {
  /// Without an extension.
  const arrow::DataType* type = nullptr;
  uint64_t length = 0;
  uint64_t nulls = 0;
  std::vector<StoredRange> buffers;
  /// Its place among its parent's children.
  uint64_t place = 0;
};

/// The arrays on the way from a top-level field to this leaf, where the batch has fields of these types.
std::vector<IpcArray> arrays_down_to(const IpcMessage& message, const std::vector<const arrow::DataType*>& types,
                                     size_t leaf);

/// Looks at the start of a compressed buffer, which has its plain size.
Extent open_buffer(const Input& input, const StoredRange& buffer);

}  // namespace pixstat
