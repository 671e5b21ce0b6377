// The file ends in its footer, the footer's size and "PAR1".
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include "core/base/error.hpp"
#include "helpers/arrow/parquet_leaf.hpp"

namespace pixstat {
namespace {

BadImage encrypted() {
  return {ProblemKind::unsupported, "encrypted Parquet is not supported; save it without encryption"};
}

std::shared_ptr<parquet::FileMetaData> read_footer(const Input& input) {
  const std::string trailer = input.size() >= 12 ? input.read(input.size() - 8, 8) : "";
  if (trailer.ends_with("PARE")) throw encrypted();
  if (!trailer.ends_with("PAR1")) throw_cut_short("it does not end in a footer");
  const uint64_t size = uint64_t{load_little_endian<uint32_t>(as_bytes(trailer).data())} + 8;
  require(size < input.size(), "its footer is damaged");
  check_metadata_size(size);
  return parquet::ReadMetaData(
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(input.read(input.size() - size, size))));
}

class ParquetTable final : public Table {
 public:
  explicit ParquetTable(const Input& input) : input_(input), footer_(read_footer(input)) {
    if (footer_->is_encryption_algorithm_set()) throw encrypted();
    const auto& metadata = footer_->key_value_metadata();
    const arrow::Status status =
        parquet::arrow::FromParquetSchema(footer_->schema(), parquet::ArrowReaderProperties(), metadata, &schema);
    require(status.ok(), status.message().c_str());
    if (metadata) features = metadata->Get("huggingface").ValueOr("");
    for (int group = 0; group < footer_->num_row_groups(); ++group) {
      const auto rows = static_cast<uint64_t>(footer_->RowGroup(group)->num_rows());
      require(footer_->num_columns() == 0 || rows <= count_values(piece_rows.size(), 0), "its footer is damaged");
      piece_rows.push_back(rows);
    }
  }

  std::unique_ptr<LeafReader> read(uint64_t piece, size_t leaf) const override {
    const auto chunk = chunk_of(piece, leaf);
    require(chunk->type() == parquet::Type::BYTE_ARRAY);
    require(chunk->file_path().empty(), "its rows lie in other files");
    return read_column_chunk(input_, *footer_->schema()->Column(static_cast<int>(leaf)), *chunk, piece_rows.at(piece));
  }

  uint64_t count_values(uint64_t piece, size_t leaf) const override {
    return static_cast<uint64_t>(chunk_of(piece, leaf)->num_values());
  }

 private:
  std::unique_ptr<parquet::ColumnChunkMetaData> chunk_of(uint64_t piece, size_t leaf) const {
    return footer_->RowGroup(static_cast<int>(piece))->ColumnChunk(static_cast<int>(leaf));
  }

  const Input& input_;
  std::shared_ptr<parquet::FileMetaData> footer_;
};

}  // namespace

std::unique_ptr<Table> open_parquet_table(const Input& input) {
  return std::make_unique<ParquetTable>(input);
}

}  // namespace pixstat
