// Parquet, by its column readers. They hold one page and the dictionary, and give values without copying them.
#include <arrow/array/concatenate.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>

#include "core/base/error.hpp"
#include "helpers/arrow/array_leaf.hpp"
#include "helpers/arrow/cell_text.hpp"
#include "helpers/arrow/memory.hpp"
#include "helpers/arrow/table.hpp"

namespace pixstat {
namespace {

/// The statistics in a page's header may hold two whole images. Arrow's default is 16 MiB.
constexpr uint32_t max_page_header_bytes = 256U << 20;

/// Below this definition level, an entry stands for a list that is null or empty.
int lowest_level_of_a_slot(const parquet::ColumnDescriptor& column) {
  int level = column.max_definition_level();
  for (const auto* node = column.schema_node().get(); node->parent() != nullptr && !node->is_repeated();
       node = node->parent()) {
    if (node->is_optional()) --level;
  }
  return level;
}

/// An entry has a repetition level, which is 0 where a row begins, and a definition level, which says how many of the
/// optional and repeated fields on the way to the leaf are there.
class ParquetLeafReader final : public LeafReader {
 public:
  ParquetLeafReader(std::shared_ptr<parquet::ColumnReader> column, uint64_t rows)
      : column_(std::dynamic_pointer_cast<parquet::ByteArrayReader>(std::move(column))), rows_(rows) {
    require(column_ != nullptr, "a column's type does not match its schema");
    slot_level_ = lowest_level_of_a_slot(*column_->descr());
  }

  std::optional<Slot> next() override {
    int16_t definition = 0;
    int16_t repetition = 0;
    parquet::ByteArray value;
    int64_t values = 0;
    while (column_->ReadBatch(1, &definition, &repetition, &value, &values) > 0) {
      if (repetition == 0) ++begun_rows_;
      require(begun_rows_ > 0 && begun_rows_ <= rows_, "a column has more rows than its row group");
      if (values > 0) return Slot{begun_rows_ - 1, std::string_view(value)};
      require(definition < column_->descr()->max_definition_level(), "a page has too few values");
      if (definition >= slot_level_) return Slot{begun_rows_ - 1};
    }
    require(begun_rows_ == rows_, "a column has fewer rows than its row group");
    return std::nullopt;
  }

 private:
  std::shared_ptr<parquet::ByteArrayReader> column_;
  uint64_t rows_;
  uint64_t begun_rows_ = 0;
  int slot_level_ = 0;
};

BadImage encrypted() {
  return {ProblemKind::unsupported, "encrypted Parquet is not supported; save it without encryption"};
}

class ParquetTable final : public Table {
 public:
  explicit ParquetTable(const Input& input) : input_(input) {
    const std::string mark = input.tail(4);
    if (mark == "PARE") throw encrypted();
    if (mark != "PAR1") throw_cut_short("it does not end in a footer");
    footer_ = open()->metadata();
    if (footer_->is_encryption_algorithm_set()) throw encrypted();

    const auto& metadata = footer_->key_value_metadata();
    require_ok(
        parquet::arrow::FromParquetSchema(footer_->schema(), parquet::ArrowReaderProperties(), metadata, &schema));
    if (metadata) features = metadata->Get("huggingface").ValueOr("");
    for (int group = 0; group < footer_->num_row_groups(); ++group) {
      const auto rows = static_cast<uint64_t>(footer_->RowGroup(group)->num_rows());
      require(footer_->num_columns() == 0 || rows <= count_values(piece_rows.size(), {}), "its footer is damaged");
      piece_rows.push_back(rows);
    }
  }

  std::unique_ptr<LeafReader> read(size_t piece, const Leaf& leaf) override {
    require(chunk_of(piece, leaf)->file_path().empty(), "its rows are in other files");
    const parquet::ColumnDescriptor& column = *footer_->schema()->Column(leaf.number);
    if (column.physical_type() != parquet::Type::BYTE_ARRAY || column.logical_type()->is_decimal())
      return read_as_array(piece, leaf);
    auto pages = open()->RowGroup(static_cast<int>(piece))->GetColumnPageReader(leaf.number);
    pages->set_max_page_header_size(max_page_header_bytes);
    return std::make_unique<ParquetLeafReader>(parquet::ColumnReader::Make(&column, std::move(pages), memory_pool()),
                                               piece_rows.at(piece));
  }

  uint64_t count_values(size_t piece, const Leaf& leaf) override {
    return static_cast<uint64_t>(chunk_of(piece, leaf)->num_values());
  }

  ColumnBounds bounds_of(size_t piece, const Leaf& leaf, CellKind kind) override {
    const auto chunk = chunk_of(piece, leaf);
    const auto statistics = chunk->is_stats_set() ? chunk->statistics() : nullptr;
    std::shared_ptr<arrow::Scalar> min;
    std::shared_ptr<arrow::Scalar> max;
    if (!statistics || !statistics->HasMinMax() || !parquet::arrow::StatisticsAsScalars(*statistics, &min, &max).ok() ||
        cell_kind_of(*min->type) != kind)
      return {};
    const auto low = cell_text(*min);
    const auto high = cell_text(*max);
    if (!low || !high) return {};
    return {true, *low, *high,
            !statistics->HasNullCount() || statistics->null_count() > 0 || arrow::is_floating(min->type->id())};
  }

 private:
  /// For numbers and times, whose columns are small, and whose logical types Arrow knows.
  std::unique_ptr<LeafReader> read_as_array(size_t piece, Leaf leaf) const {
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);  // That would read on other threads.
    const auto reader = value_of(parquet::arrow::FileReader::Make(memory_pool(), open(), properties));
    const auto table = value_of(reader->ReadRowGroup(static_cast<int>(piece), {leaf.number}));
    require_ok(table->ValidateFull());
    std::ranges::fill(leaf.path, 0);  // The structs around it come without their other fields.
    return read_array_leaf(value_of(arrow::Concatenate(table->column(0)->chunks(), memory_pool())), leaf);
  }

  /// With the current request's size of a buffer. Only the first call reads the footer.
  std::unique_ptr<parquet::ParquetFileReader> open() const {
    parquet::ReaderProperties properties(memory_pool());
    properties.enable_buffered_stream();
    properties.set_buffer_size(static_cast<int64_t>(input_.sizes.ahead));
    properties.set_page_checksum_verification(true);
    return parquet::ParquetFileReader::Open(std::make_shared<InputFile>(input_), properties, footer_);
  }

  std::unique_ptr<parquet::ColumnChunkMetaData> chunk_of(size_t piece, const Leaf& leaf) const {
    return footer_->RowGroup(static_cast<int>(piece))->ColumnChunk(leaf.number);
  }

  const Input& input_;
  std::shared_ptr<parquet::FileMetaData> footer_;
};

}  // namespace

std::unique_ptr<Table> open_parquet_table(const Input& input) {
  return std::make_unique<ParquetTable>(input);
}

}  // namespace pixstat
