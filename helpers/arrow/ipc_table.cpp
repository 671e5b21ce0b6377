// Arrow's stream is a row of messages: the schema, then dictionaries and record batches. Its file has the same
// messages, and a footer that says where they are. Both are first listed, so that one field of one batch can be read.
#include <arrow/array.h>
#include <arrow/array/validate.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/message.h>
#include <arrow/ipc/reader.h>
#include <arrow/util/key_value_metadata.h>

#include "helpers/arrow/array_leaf.hpp"
#include "helpers/arrow/memory.hpp"

namespace pixstat {
namespace {

namespace ipc = arrow::ipc;

/// A message begins with four bytes of 0xFF and the size of its metadata. A size of 0 ends a stream.
constexpr uint64_t prefix_bytes = 8;
/// Enough for the metadata of a batch of some hundred columns, so that one request to a server fetches it.
constexpr uint64_t usual_metadata_bytes = uint64_t{16} << 10;

/// A message whose body stays in the file.
struct StoredMessage {
  std::shared_ptr<ipc::Message> message;
  uint64_t offset = 0;
  uint64_t body_offset = 0;

  uint64_t body_size() const { return static_cast<uint64_t>(message->body_length()); }
  uint64_t end() const { return body_offset + body_size(); }
  bool is_batch() const { return message->type() == ipc::MessageType::RECORD_BATCH; }
};

/// None for the mark that ends a stream.
std::optional<StoredMessage> message_at(const Input& input, uint64_t offset) {
  if (offset == input.size()) throw_cut_short("it lacks the mark that ends a stream");
  auto head = input.read(offset, std::clamp(input.size() - offset, prefix_bytes, usual_metadata_bytes));
  require(has_at(head->span_as<uint8_t>(), 0, "\xFF\xFF\xFF\xFF"), "a message does not begin where it should");
  const uint64_t size = load_little_endian<uint32_t>(head->data() + 4);
  if (size == 0) return std::nullopt;
  if (std::cmp_less(head->size(), prefix_bytes + size)) head = input.read(offset, prefix_bytes + size);
  auto metadata = value_of(head->CopySlice(prefix_bytes, static_cast<int64_t>(size), memory_pool()));
  StoredMessage stored{value_of(ipc::Message::Open(std::move(metadata), nullptr)), offset,
                       offset + prefix_bytes + size};
  input.require_range(stored.body_offset, stored.body_size());
  return stored;
}

/// Without `fields`, all are read.
ipc::IpcReadOptions read_options(std::vector<int> fields = {}) {
  return {.memory_pool = memory_pool(),
          .included_fields = std::move(fields),
          .use_threads = false,
          .ensure_native_endian = false};
}

class IpcTable : public Table {
 public:
  explicit IpcTable(const Input& input) : input_(input) {}

  std::unique_ptr<LeafReader> read(size_t piece, const Leaf& leaf) override {
    return read_array_leaf(field_of(piece, leaf.path[0]), leaf);
  }

  uint64_t count_values(size_t piece, const Leaf& leaf) override {
    const arrow::ArrayData* data = field_of(piece, leaf.path[0])->data().get();
    for (const int child : std::span(leaf.path).subspan(1))
      data = data->child_data.at(static_cast<size_t>(child)).get();
    return static_cast<uint64_t>(data->length);
  }

 protected:
  void add_batch(const StoredMessage& batch) {
    batches_.push_back(batch);
    piece_rows.push_back(static_cast<uint64_t>(read_fields(batch, arrow::schema({}), {})->num_rows()));
    require(piece_rows.back() <= INT64_MAX, "a batch is damaged");
  }

  /// Only Arrow's readers of whole batches can look up a dictionary.
  virtual std::shared_ptr<arrow::RecordBatch> read_whole(size_t piece) = 0;

  const Input& input_;
  std::vector<StoredMessage> batches_;

 private:
  std::shared_ptr<arrow::RecordBatch> read_fields(const StoredMessage& batch, const std::shared_ptr<arrow::Schema>& all,
                                                  std::vector<int> fields) const {
    InputFile body(input_, batch.body_offset, batch.body_size());
    const ipc::DictionaryMemo no_dictionaries;
    return value_of(ipc::ReadRecordBatch(*batch.message->metadata(), all, &no_dictionaries,
                                         read_options(std::move(fields)), &body));
  }

  /// The last one is kept, since a cell's bytes and its path lie in one field.
  const std::shared_ptr<arrow::Array>& field_of(size_t piece, int field) {
    if (held_place_ == std::pair(piece, field)) return held_;
    held_.reset();
    const bool has_dictionary = ipc::DictionaryFieldMapper(arrow::Schema({schema->field(field)})).num_dicts() > 0;
    const auto data = has_dictionary ? read_whole(piece)->column_data(field)
                                     : read_fields(batches_.at(piece), schema, {field})->column_data(0);
    require_ok(arrow::internal::ValidateArrayFull(*data));
    held_place_ = {piece, field};
    return held_ = arrow::MakeArray(data);
  }

  std::shared_ptr<arrow::Array> held_;
  std::optional<std::pair<size_t, int>> held_place_;
};

class IpcStream final : public IpcTable {
 public:
  explicit IpcStream(const Input& input) : IpcTable(input) {
    uint64_t offset = 0;
    while (const auto stored = message_at(input, offset)) {
      stored->is_batch() ? add_batch(*stored) : definitions_.push_back(*stored);
      offset = stored->end();
    }
    require(offset + prefix_bytes == input.size(), "more data follows the end of its stream");
    require(!definitions_.empty() && definitions_[0].offset == 0, "it does not begin with a schema");
    ipc::DictionaryMemo unused;
    schema = value_of(ipc::ReadSchema(*definitions_[0].message, &unused));
  }

 private:
  /// The decoder gets the definitions before the batch, and no other batch. It starts over if it has had later ones.
  std::shared_ptr<arrow::RecordBatch> read_whole(size_t piece) override {
    const StoredMessage& batch = batches_.at(piece);
    if (!decoder_ || definitions_[defined_ - 1].offset > batch.offset) {
      decoder_.emplace(decoded_, read_options());
      defined_ = 0;
    }
    while (defined_ < definitions_.size() && definitions_[defined_].offset < batch.offset)
      decode(definitions_[defined_++]);
    decode(batch);
    return decoded_->PopRecordBatch();
  }

  void decode(const StoredMessage& stored) {
    require_ok(decoder_.value().Consume(input_.read(stored.offset, stored.end() - stored.offset)));
  }

  /// The schema and the dictionaries.
  std::vector<StoredMessage> definitions_;
  /// How many of those the decoder has had.
  size_t defined_ = 0;
  std::shared_ptr<ipc::CollectListener> decoded_ = std::make_shared<ipc::CollectListener>();
  std::optional<ipc::StreamDecoder> decoder_;
};

/// Arrow's reader of files does not tell where a batch lies. This file notes where it asks for one, and refuses.
class BatchFinder final : public InputFile {
 public:
  using InputFile::InputFile;
  using InputFile::Read;

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t count) override {
    if (is_searching) found = message_at(input_, position_);
    if (is_searching && found && found->is_batch()) return arrow::Status::Cancelled("found");
    return InputFile::Read(count);
  }

  bool is_searching = false;
  std::optional<StoredMessage> found;
};

class IpcFile final : public IpcTable {
 public:
  explicit IpcFile(const Input& input) : IpcTable(input) {
    if (input.tail(6) != "ARROW1") throw_cut_short("it does not end in a footer");
    const auto file = std::make_shared<BatchFinder>(input);
    reader_ = value_of(ipc::RecordBatchFileReader::Open(file, read_options()));
    schema = reader_->schema();
    file->is_searching = true;
    for (int batch = 0; batch < reader_->num_record_batches(); ++batch) {
      if (const arrow::Status status = reader_->ReadRecordBatch(batch).status(); !status.IsCancelled())
        require_ok(status);
      add_batch(file->found.value());
    }
    file->is_searching = false;
  }

 private:
  std::shared_ptr<arrow::RecordBatch> read_whole(size_t piece) override {
    return value_of(reader_->ReadRecordBatch(static_cast<int>(piece)));
  }

  std::shared_ptr<ipc::RecordBatchFileReader> reader_;
};

}  // namespace

std::unique_ptr<Table> open_ipc_table(const Input& input) {
  std::unique_ptr<Table> table;
  if (input.read(0, 6)->ToString() == "ARROW1") {
    table = std::make_unique<IpcFile>(input);
  } else {
    table = std::make_unique<IpcStream>(input);
  }
  require(table->schema->is_native_endian(), "it is big-endian");
  if (const auto& metadata = table->schema->metadata()) table->features = metadata->Get("huggingface").ValueOr("");
  return table;
}

}  // namespace pixstat
