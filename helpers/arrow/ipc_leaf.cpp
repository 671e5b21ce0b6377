// An array's first buffer has a bit for each element that is not null. The others are as Arrow's columnar format says.
#include "helpers/arrow/ipc_leaf.hpp"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <deque>

namespace pixstat {
namespace {

/// An array whose buffers are read on need. Its elements should be asked for in rising order.
class ArrayReader {
 public:
  ArrayReader(const Input& input, const IpcArray& array)
      : input_(input), array_(array), buffers_(array.buffers.size()) {}

  const IpcArray& array() const { return array_; }

  bool is_valid(uint64_t index) {
    require(index < array_.length, "an array is shorter than it should be");
    return array_.nulls == 0 || (buffer(0).load<uint8_t>(index / 8) >> index % 8 & 1) != 0;
  }

  /// The children's elements, or the bytes, that belong to an element.
  std::pair<uint64_t, uint64_t> span(uint64_t index) {
    using enum arrow::Type::type;
    const arrow::Type::type id = array_.type->id();
    if (id == STRUCT) return {index, index + 1};
    if (const auto* const list = dynamic_cast<const arrow::FixedSizeListType*>(array_.type)) {
      const auto size = static_cast<uint64_t>(list->list_size());
      return {index * size, (index + 1) * size};
    }
    const size_t width = id == LARGE_LIST || id == LARGE_LIST_VIEW || arrow::is_large_binary_like(id) ? 8 : 4;
    require(arrow::is_list(id) || arrow::is_list_view(id) || arrow::is_base_binary_like(id),
            "its images lie inside a union or a run-end encoded array");
    const uint64_t first = number(1, index, width);
    const uint64_t end = arrow::is_list_view(id) ? first + number(2, index, width) : number(1, index + 1, width);
    require(first <= end);
    return {first, end};
  }

  uint64_t dictionary_index(uint64_t index) { return number(1, index, static_cast<size_t>(array_.type->byte_width())); }

  void append(uint64_t index, std::string& to) {
    if (!arrow::is_binary_view_like(array_.type->id())) {
      const auto [first, end] = span(index);
      return buffer(2).append(first, end - first, to);
    }
    // A view is a size, and either up to 12 bytes, or 4 bytes, the number of a buffer and an offset.
    const uint64_t size = number(1, 4 * index, 4);
    if (size <= 12) return buffer(1).append(16 * index + 4, size, to);
    const uint64_t holder = 2 + number(1, 4 * index + 2, 4);
    if (const uint64_t last = std::exchange(view_buffer_, holder); last > 0 && last != holder) buffers_[last].reset();
    buffer(holder).append(number(1, 4 * index + 3, 4), size, to);
  }

 private:
  Extent& buffer(size_t place) {
    require(place < buffers_.size());
    if (!buffers_[place]) buffers_[place].emplace(open_buffer(input_, array_.buffers[place]));
    return *buffers_[place];
  }

  uint64_t number(size_t place, uint64_t index, size_t width) {
    std::string bytes = buffer(place).read(index * width, width);
    bytes.resize(sizeof(uint64_t));
    return load_little_endian<uint64_t>(as_bytes(bytes).data());
  }

  const Input& input_;
  IpcArray array_;
  std::vector<std::optional<Extent>> buffers_;
  uint64_t view_buffer_ = 0;
};

class IpcLeafReader final : public LeafReader {
 public:
  IpcLeafReader(const Input& input, uint64_t rows, const std::vector<IpcArray>& path,
                const std::vector<IpcArray>& dictionary)
      : spans_{{0, rows, true}} {
    for (const IpcArray& array : path) path_.emplace_back(input, array);
    for (const IpcArray& array : dictionary) dictionary_.emplace_back(input, array);
  }

  std::optional<Slot> next() override {
    while (!spans_.empty()) {
      Span& span = spans_.back();
      if (span.next == span.end) {
        spans_.pop_back();
        continue;
      }
      ArrayReader& array = path_[spans_.size() - 1];
      const uint64_t index = span.next++;
      const bool is_valid = array.is_valid(index) && span.is_valid;
      if (spans_.size() == path_.size()) return Slot{spans_[0].next - 1, is_valid && find_value(index)};
      // The fields of a null struct are null, while a null list has no elements.
      if (!is_valid && array.array().type->id() != arrow::Type::STRUCT) continue;
      const auto [first, end] = array.span(index);
      spans_.push_back({first, end, is_valid});
    }
    return std::nullopt;
  }

  void append_value(std::string& to) override { holder_->append(index_, to); }

 private:
  /// The elements that are left of one array of the path.
  struct Span {
    uint64_t next;
    uint64_t end;
    bool is_valid;
  };

  /// False if it is null in the dictionary.
  bool find_value(uint64_t index) {
    holder_ = &path_.back();
    index_ = index;
    if (holder_->array().type->id() != arrow::Type::DICTIONARY) return true;
    index_ = holder_->dictionary_index(index);
    for (ArrayReader& part : dictionary_) {
      holder_ = &part;
      if (index_ < part.array().length) return part.is_valid(index_);
      index_ -= part.array().length;
    }
    require(false, "an index lies outside its dictionary");
    return false;
  }

  std::deque<ArrayReader> path_;
  std::deque<ArrayReader> dictionary_;
  std::vector<Span> spans_;
  ArrayReader* holder_ = nullptr;
  uint64_t index_ = 0;
};

}  // namespace

std::unique_ptr<LeafReader> read_ipc_leaf(const Input& input, uint64_t rows, const std::vector<IpcArray>& path,
                                          const std::vector<IpcArray>& dictionary) {
  return std::make_unique<IpcLeafReader>(input, rows, path, dictionary);
}

}  // namespace pixstat
