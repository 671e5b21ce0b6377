#include "helpers/arrow/array_leaf.hpp"

#include <arrow/array.h>
#include <arrow/extension_type.h>

#include <deque>

#include "core/base/error.hpp"
#include "helpers/arrow/cell_text.hpp"

namespace pixstat {
namespace {

template <class Array>
const Array* as(const arrow::Array& array) {
  return dynamic_cast<const Array*>(&array);
}

class ArrayLeafReader final : public LeafReader {
 public:
  ArrayLeafReader(std::shared_ptr<arrow::Array> field, const Leaf& leaf) : field_(std::move(field)), path_(leaf.path) {}

  std::optional<Slot> next() override {
    for (; values_.empty(); ++rows_) {
      if (rows_ == field_->length()) return std::nullopt;
      texts_.clear();
      collect(*field_, rows_, 1, false);
    }
    const Slot slot{static_cast<uint64_t>(rows_ - 1), values_.front()};
    values_.pop_front();
    return slot;
  }

 private:
  /// Adds the values in one element. The fields of a null struct are null, while a null list has no elements.
  void collect(const arrow::Array& array, int64_t index, size_t depth, bool is_null) {
    is_null = is_null || array.IsNull(index);
    const auto collect_list = [&](const auto& list) {
      for (int64_t i = 0; !is_null && i < list.value_length(index); ++i)
        collect(*list.values(), list.value_offset(index) + i, depth + 1, false);
    };
    if (const auto* it = as<arrow::ExtensionArray>(array)) return collect(*it->storage(), index, depth, is_null);
    if (const auto* it = as<arrow::StructArray>(array))
      return collect(*it->field(path_[depth]), index, depth + 1, is_null);
    if (const auto* it = as<arrow::ListArray>(array)) return collect_list(*it);
    if (const auto* it = as<arrow::LargeListArray>(array)) return collect_list(*it);
    if (const auto* it = as<arrow::FixedSizeListArray>(array)) return collect_list(*it);
    if (const auto* it = as<arrow::ListViewArray>(array)) return collect_list(*it);
    if (const auto* it = as<arrow::LargeListViewArray>(array)) return collect_list(*it);
    values_.push_back(is_null ? std::nullopt : bytes_at(array, index));
  }

  std::optional<std::string_view> bytes_at(const arrow::Array& array, int64_t index) {
    if (array.IsNull(index)) return std::nullopt;
    if (const auto* it = as<arrow::BinaryArray>(array)) return it->GetView(index);
    if (const auto* it = as<arrow::LargeBinaryArray>(array)) return it->GetView(index);
    if (const auto* it = as<arrow::BinaryViewArray>(array)) return it->GetView(index);
    if (const auto* it = as<arrow::ExtensionArray>(array)) return bytes_at(*it->storage(), index);
    if (const auto* it = as<arrow::DictionaryArray>(array))
      return bytes_at(*it->dictionary(), it->GetValueIndex(index));
    if (cell_kind_of(*array.type()) != CellKind::other) {
      std::optional<std::string> text = cell_text(*value_of(array.GetScalar(index)));
      return text ? std::optional<std::string_view>(texts_.emplace_back(std::move(*text))) : std::nullopt;
    }
    throw BadImage(ProblemKind::corrupt, "its images are inside a union or a run-end encoded array");
  }

  std::shared_ptr<arrow::Array> field_;
  std::vector<int> path_;
  /// How many have been collected.
  int64_t rows_ = 0;
  /// What is left of the last of those.
  std::deque<std::optional<std::string_view>> values_;
  /// What those point to, where they are numbers or times.
  std::deque<std::string> texts_;
};

}  // namespace

std::unique_ptr<LeafReader> read_array_leaf(std::shared_ptr<arrow::Array> field, const Leaf& leaf) {
  return std::make_unique<ArrayLeafReader>(std::move(field), leaf);
}

}  // namespace pixstat
