// A page has a repetition level for each entry, which is 0 where a row begins, and a definition level, which says how
// many of the optional and repeated fields on the way to the leaf are there. Then come the values that are not null.
#include "helpers/arrow/parquet_leaf.hpp"

#include <parquet/column_reader.h>
#include <parquet/encoding.h>

#include "helpers/arrow/parquet_page.hpp"

namespace pixstat {
namespace {

/// Values that each follow their size, as in a dictionary and in the encoding PLAIN.
class PlainValues {
 public:
  PlainValues(Extent bytes, uint64_t start) : bytes_(std::move(bytes)), starts_{start} {}

  void append(uint64_t index, std::string& to) {
    while (starts_.size() <= index + 1) starts_.push_back(starts_.back() + 4 + bytes_.load<uint32_t>(starts_.back()));
    bytes_.append(starts_[index] + 4, starts_[index + 1] - starts_[index] - 4, to);
  }

 private:
  Extent bytes_;
  std::vector<uint64_t> starts_;
};

/// A data page. Its values are decoded only when one is asked for.
class DataPage {
 public:
  DataPage(const ParquetPage& page, const std::shared_ptr<FileWindow>& window, const parquet::ColumnDescriptor& column)
      : column_(column), encoding_(page.encoding), body_(window, page.body) {
    repetitions = read_levels(page, page.repetition_levels, column.max_repetition_level());
    definitions = read_levels(page, page.definition_levels, column.max_definition_level());
  }

  /// `index` counts the values that are not null.
  void append(size_t index, std::optional<PlainValues>& dictionary, std::string& to) {
    if (!std::exchange(is_decoded_, true)) decode();
    if (plain_) return plain_->append(index, to);
    if (indices_.empty()) {
      to += as_text({decoded_.at(index).ptr, decoded_.at(index).len});
      return;
    }
    require(dictionary && indices_.at(index) >= 0);
    dictionary.value().append(static_cast<uint64_t>(indices_[index]), to);
  }

  std::vector<int16_t> repetitions;
  std::vector<int16_t> definitions;

 private:
  std::vector<int16_t> read_levels(const ParquetPage& page, std::string encoded, int16_t max_level) {
    std::vector<int16_t> levels(page.values);
    if (max_level == 0) return levels;
    if (page.type == parquet::PageType::DATA_PAGE) {
      encoded = body_.read(start_ + 4, body_.load<uint32_t>(start_));
      start_ += 4 + encoded.size();
    }
    const auto count = static_cast<int>(page.values);
    parquet::LevelDecoder decoder;
    decoder.SetDataV2(static_cast<int32_t>(encoded.size()), max_level, count, as_bytes(encoded).data());
    require(decoder.Decode(count, levels.data()) == count);
    return levels;
  }

  void decode() {
    using enum parquet::Encoding::type;
    if (encoding_ == PLAIN) {
      plain_.emplace(std::move(body_), start_);
      return;
    }
    const auto count = static_cast<int>(std::ranges::count(definitions, column_.max_definition_level()));
    encoded_ = body_.read(start_, body_.size() - start_);
    const auto set_data = [&](parquet::Decoder& decoder) {
      decoder.SetData(count, as_bytes(encoded_).data(), static_cast<int>(encoded_.size()));
    };
    if (encoding_ == PLAIN_DICTIONARY || encoding_ == RLE_DICTIONARY) {
      const auto decoder = parquet::MakeDictDecoder<parquet::ByteArrayType>(&column_);
      set_data(*decoder);
      indices_.resize(static_cast<size_t>(count));
      require(decoder->DecodeIndices(count, indices_.data()) == count);
    } else {
      decoder_ = parquet::MakeTypedDecoder<parquet::ByteArrayType>(encoding_, &column_);
      set_data(*decoder_);
      decoded_.resize(static_cast<size_t>(count));
      require(decoder_->Decode(decoded_.data(), count) == count);
    }
  }

  const parquet::ColumnDescriptor& column_;
  parquet::Encoding::type encoding_;
  Extent body_;
  /// Of the values, in the body.
  uint64_t start_ = 0;
  bool is_decoded_ = false;
  std::optional<PlainValues> plain_;
  std::vector<int32_t> indices_;
  /// They point into the other two.
  std::vector<parquet::ByteArray> decoded_;
  std::string encoded_;
  std::unique_ptr<parquet::TypedDecoder<parquet::ByteArrayType>> decoder_;
};

/// Below this definition level, an entry stands for a list that is null or empty.
int lowest_level_of_a_slot(const parquet::ColumnDescriptor& column) {
  int level = column.max_definition_level();
  for (const auto* node = column.schema_node().get(); node->parent() != nullptr && !node->is_repeated();
       node = node->parent()) {
    if (node->is_optional()) --level;
  }
  return level;
}

uint64_t start_of(const parquet::ColumnChunkMetaData& chunk) {
  const int64_t dictionary = chunk.has_dictionary_page() ? chunk.dictionary_page_offset() : 0;
  return static_cast<uint64_t>(dictionary > 0 ? std::min(dictionary, chunk.data_page_offset())
                                              : chunk.data_page_offset());
}

class ColumnChunkReader final : public LeafReader {
 public:
  ColumnChunkReader(const Input& input, const parquet::ColumnDescriptor& column,
                    const parquet::ColumnChunkMetaData& chunk, uint64_t rows)
      : column_(column),
        slot_level_(lowest_level_of_a_slot(column)),
        codec_(chunk.compression()),
        at_(start_of(chunk)),
        end_(at_ + static_cast<uint64_t>(chunk.total_compressed_size())),
        window_(std::make_shared<FileWindow>(input, end_)),
        missing_entries_(static_cast<uint64_t>(chunk.num_values())),
        rows_(rows) {
    input.require_range(at_, end_ - at_);
  }

  std::optional<Slot> next() override {
    while ((page_ && entry_ < page_->definitions.size()) || turn_page()) {
      if (page_->repetitions[entry_] == 0) ++begun_rows_;
      require(begun_rows_ > 0 && begun_rows_ <= rows_, "a column has more rows than its row group");
      const int level = page_->definitions[entry_++];
      const bool has_value = level == column_.max_definition_level();
      if (has_value) ++passed_values_;
      if (level >= slot_level_) return Slot{begun_rows_ - 1, has_value};
    }
    require(begun_rows_ == rows_, "a column has fewer rows than its row group");
    return std::nullopt;
  }

  void append_value(std::string& to) override { page_->append(passed_values_ - 1, dictionary_, to); }

 private:
  bool turn_page() {
    while (missing_entries_ > 0) {
      const ParquetPage page = read_page(*window_, at_, end_, codec_);
      at_ = page.body.offset + page.body.size;
      if (page.type == parquet::PageType::DICTIONARY_PAGE) {
        dictionary_.emplace(Extent(window_->input(), page.body), 0);
      } else if (page.values > 0) {
        require(page.values <= missing_entries_);
        missing_entries_ -= page.values;
        page_.emplace(page, window_, column_);
        entry_ = passed_values_ = 0;
        return true;
      }
    }
    return false;
  }

  const parquet::ColumnDescriptor& column_;
  int slot_level_;
  arrow::Compression::type codec_;
  uint64_t at_;
  uint64_t end_;
  std::shared_ptr<FileWindow> window_;
  uint64_t missing_entries_;
  uint64_t rows_;
  uint64_t begun_rows_ = 0;
  std::optional<PlainValues> dictionary_;
  std::optional<DataPage> page_;
  size_t entry_ = 0;
  size_t passed_values_ = 0;
};

}  // namespace

std::unique_ptr<LeafReader> read_column_chunk(const Input& input, const parquet::ColumnDescriptor& column,
                                              const parquet::ColumnChunkMetaData& chunk, uint64_t rows) {
  return std::make_unique<ColumnChunkReader>(input, column, chunk, rows);
}

}  // namespace pixstat
