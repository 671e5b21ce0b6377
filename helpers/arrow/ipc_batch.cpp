// The numbers of the fields are those of Arrow's Message.fbs.
#include "helpers/arrow/ipc_batch.hpp"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include "helpers/arrow/table.hpp"

namespace pixstat {
namespace {

enum MessageField : uint8_t { version_field, kind_field, header_field, body_size_field };
enum BatchField : uint8_t { rows_field, nodes_field, buffers_field, compression_field, view_buffers_field };

FlatTable required_table(const FlatTable& parent, size_t field) {
  const auto table = parent.table(field);
  require(table.has_value(), "its metadata is damaged");
  return table.value();
}

/// A batch lists a node for each field and then its children, and their buffers in the same order.
class BatchWalk {
 public:
  BatchWalk(const IpcMessage& message, size_t leaf) : message_(message), batch_(message.batch()), leaves_left_(leaf) {
    if (const auto compression = batch_.table(compression_field))
      codec_ = compression->number<uint8_t>(0) == 0 ? arrow::Compression::LZ4_FRAME : arrow::Compression::ZSTD;
  }

  /// Whether the leaf is this field or lies in it.
  bool visit(const arrow::DataType& declared, uint64_t place) {
    const arrow::DataType& type = storage_of(declared);
    IpcArray array{
        &type, batch_.word_in(nodes_field, node_, 0, 2), batch_.word_in(nodes_field, node_, 1, 2), {}, place};
    ++node_;
    for (uint64_t left = count_buffers(type); left > 0; --left) array.buffers.push_back(next_buffer());
    path.push_back(std::move(array));
    if (type.num_fields() == 0 && type.id() != arrow::Type::STRUCT && leaves_left_-- == 0) return true;
    for (int child = 0; child < type.num_fields(); ++child) {
      if (visit(*type.field(child)->type(), static_cast<uint64_t>(child))) return true;
    }
    path.pop_back();
    return false;
  }

  std::vector<IpcArray> path;

 private:
  uint64_t count_buffers(const arrow::DataType& type) {
    constexpr int16_t version_5 = 4;
    if (type.id() == arrow::Type::NA || type.id() == arrow::Type::RUN_END_ENCODED) return 0;
    const uint64_t count = type.layout().buffers.size();
    if (arrow::is_binary_view_like(type.id())) return 2 + batch_.word_in(view_buffers_field, views_++, 0, 1);
    const bool lacks_validity =
        arrow::is_union(type.id()) && FlatTable::root(message_.metadata).number<int16_t>(version_field) >= version_5;
    return lacks_validity ? count - 1 : count;
  }

  StoredRange next_buffer() {
    const uint64_t offset = batch_.word_in(buffers_field, buffer_, 0, 2);
    const uint64_t size = batch_.word_in(buffers_field, buffer_++, 1, 2);
    if (size == 0) return {};
    require(offset <= message_.body_size && size <= message_.body_size - offset, "a buffer lies outside its batch");
    return {message_.body_offset + offset, size, codec_};
  }

  const IpcMessage& message_;
  FlatTable batch_;
  arrow::Compression::type codec_ = arrow::Compression::UNCOMPRESSED;
  size_t leaves_left_;
  uint64_t node_ = 0;
  uint64_t buffer_ = 0;
  uint64_t views_ = 0;
};

}  // namespace

std::optional<IpcMessage> IpcMessage::read(const Input& input, uint64_t offset) {
  if (offset == input.size()) throw_cut_short("it lacks the mark that ends a stream");
  input.require_range(offset, 8);
  FileWindow window(input, input.size());
  const Bytes prefix = window.at(offset, 8);
  require(has_at(prefix, 0, "\xFF\xFF\xFF\xFF"), "a message does not begin where it should");
  const auto size = load_little_endian<uint32_t>(&prefix[4]);
  if (size == 0) return std::nullopt;
  input.require_range(offset + 8, size);
  check_metadata_size(size);
  IpcMessage message{std::string(as_text(window.at(offset + 8, size).first(size))), offset + 8 + size};
  message.body_size = FlatTable::root(message.metadata).number<uint64_t>(body_size_field);
  input.require_range(message.body_offset, message.body_size);
  return message;
}

IpcMessage::Kind IpcMessage::kind() const {
  return static_cast<Kind>(FlatTable::root(metadata).number<uint8_t>(kind_field));
}

FlatTable IpcMessage::header() const {
  return required_table(FlatTable::root(metadata), header_field);
}

FlatTable IpcMessage::batch() const {
  return kind() == dictionary_batch ? required_table(header(), 1) : header();
}

uint64_t IpcMessage::rows() const {
  const auto rows = batch().number<uint64_t>(rows_field);
  require(batch().size(nodes_field) == 0 || batch().word_in(nodes_field, 0, 0, 2) == rows, "a batch is damaged");
  return rows;
}

std::vector<IpcArray> arrays_down_to(const IpcMessage& message, const std::vector<const arrow::DataType*>& types,
                                     size_t leaf) {
  BatchWalk walk(message, leaf);
  for (size_t place = 0; place < types.size() && !walk.visit(*types[place], place);) ++place;
  require(!walk.path.empty());
  return walk.path;
}

Extent open_buffer(const Input& input, const StoredRange& buffer) {
  if (buffer.codec == arrow::Compression::UNCOMPRESSED) return {input, buffer};
  const auto window = std::make_shared<FileWindow>(input, buffer.offset + buffer.size);
  const auto plain_size = load_little_endian<uint64_t>(window->at(buffer.offset, 8).data());
  const auto codec = plain_size == UINT64_MAX ? arrow::Compression::UNCOMPRESSED : buffer.codec;
  return {window, {buffer.offset + 8, buffer.size - 8, codec, plain_size}};
}

}  // namespace pixstat
