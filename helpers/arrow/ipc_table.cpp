// A stream is a row of messages, the first of which is the schema. A file ends in a footer, its size and "ARROW1", and
// the footer has the schema and says where the other messages are. Fields are numbered as in File.fbs and Schema.fbs.
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/message.h>
#include <arrow/ipc/reader.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include "helpers/arrow/ipc_leaf.hpp"

namespace pixstat {
namespace {

class IpcTable final : public Table {
 public:
  explicit IpcTable(const Input& input) : input_(input) {
    input.read(0, 6) == "ARROW1" ? read_file() : read_stream();
    for (const auto& field : schema->fields()) types_.push_back(field->type().get());
    if (schema->metadata()) features = schema->metadata()->Get("huggingface").ValueOr("");
    require(schema->is_native_endian(), "it is big-endian");
  }

  std::unique_ptr<LeafReader> read(uint64_t piece, size_t leaf) const override {
    const Batch& batch = batches_.at(piece);
    const std::vector<IpcArray> path = arrays_down_to(batch.message, types_, leaf);
    return read_ipc_leaf(input_, piece_rows[piece], path, dictionary_of(batch, path));
  }

  uint64_t count_values(uint64_t piece, size_t leaf) const override {
    return arrays_down_to(batches_.at(piece).message, types_, leaf).back().length;
  }

 private:
  struct Batch {
    IpcMessage message;
    /// How many come before it.
    size_t dictionaries = 0;
  };

  void read_stream() {
    std::optional<IpcMessage> message = IpcMessage::read(input_, 0);
    require(message && message->kind() == IpcMessage::schema, "it does not begin with a schema");
    schema_buffer_ = message.value().metadata;
    flat_schema_ = FlatTable::root(schema_buffer_).table(2);
    arrow::ipc::DictionaryMemo unused;
    const auto opened = value_of(arrow::ipc::Message::Open(arrow::Buffer::FromString(schema_buffer_), nullptr));
    schema = value_of(arrow::ipc::ReadSchema(*opened, &unused));
    uint64_t offset = message->body_offset + message->body_size;
    while ((message = IpcMessage::read(input_, offset))) {
      offset = message->body_offset + message->body_size;
      add(std::move(*message));
    }
    require(offset + 8 == input_.size(), "more data follows the end of its stream");
  }

  void read_file() {
    enum FooterField : uint8_t { schema_field = 1, dictionaries_field, batches_field };
    constexpr uint64_t head_bytes = 8;
    constexpr uint64_t trailer_bytes = 10;
    const std::string trailer =
        input_.size() > head_bytes + trailer_bytes ? input_.read(input_.size() - trailer_bytes, trailer_bytes) : "";
    if (!trailer.ends_with("ARROW1")) throw_cut_short("it does not end in a footer");
    const uint64_t size = load_little_endian<uint32_t>(as_bytes(trailer).data());
    require(size <= input_.size() - head_bytes - trailer_bytes, "its footer is damaged");
    check_metadata_size(size);
    schema_buffer_ = input_.read(input_.size() - trailer_bytes - size, size);

    // For the schema, Arrow's reader needs only the footer.
    const auto outline = arrow::Buffer::FromString(input_.read(0, head_bytes) + schema_buffer_ + trailer);
    schema =
        value_of(arrow::ipc::RecordBatchFileReader::Open(std::make_shared<arrow::io::BufferReader>(outline)))->schema();
    const FlatTable footer = FlatTable::root(schema_buffer_);
    flat_schema_ = footer.table(schema_field);
    for (const size_t field : {dictionaries_field, batches_field}) {
      for (uint64_t i = 0; i < footer.size(field); ++i) {
        auto message = IpcMessage::read(input_, footer.word_in(field, i, 0, 3));
        require(message.has_value(), "its footer is damaged");
        add(std::move(message.value()));
      }
    }
  }

  void add(IpcMessage message) {
    if (message.kind() == IpcMessage::dictionary_batch) return dictionaries_.push_back(std::move(message));
    require(message.kind() == IpcMessage::record_batch, "it has a message that is not a batch");
    piece_rows.push_back(message.rows());
    batches_.push_back({std::move(message), dictionaries_.size()});
  }

  /// A later dictionary of the same id replaces the parts so far, unless it is a delta.
  std::vector<IpcArray> dictionary_of(const Batch& batch, const std::vector<IpcArray>& path) const {
    enum Field : uint8_t { id = 0, schema_fields = 1, is_delta = 2, encoding = 4, children = 5 };
    const auto* const type = dynamic_cast<const arrow::DictionaryType*>(path.back().type);
    if (type == nullptr) return {};
    FlatTable field = flat_schema_.value().table_in(schema_fields, path[0].place);
    for (size_t i = 1; i < path.size(); ++i) field = field.table_in(children, path[i].place);
    const auto wanted = field.table(encoding).value().number<int64_t>(id);

    std::vector<IpcArray> parts;
    for (size_t i = 0; i < batch.dictionaries; ++i) {
      const FlatTable header = dictionaries_[i].header();
      if (header.number<int64_t>(id) != wanted) continue;
      if (header.number<uint8_t>(is_delta) == 0) parts.clear();
      parts.push_back(arrays_down_to(dictionaries_[i], {type->value_type().get()}, 0).back());
    }
    return parts;
  }

  const Input& input_;
  /// Holds `flat_schema_`.
  std::string schema_buffer_;
  std::optional<FlatTable> flat_schema_;
  std::vector<const arrow::DataType*> types_;
  std::vector<IpcMessage> dictionaries_;
  std::vector<Batch> batches_;
};

}  // namespace

std::unique_ptr<Table> open_ipc_table(const Input& input) {
  return std::make_unique<IpcTable>(input);
}

}  // namespace pixstat
