#include "helpers/arrow/table.hpp"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include "core/base/error.hpp"

namespace pixstat {
namespace {

using Values = TableColumn::Values;

const arrow::DataType& values_type_of(const arrow::DataType& type) {
  const auto* const dictionary = dynamic_cast<const arrow::DictionaryType*>(&storage_of(type));
  return dictionary != nullptr ? storage_of(*dictionary->value_type()) : storage_of(type);
}

Values values_of(const arrow::DataType& type) {
  using enum arrow::Type::type;
  const arrow::Type::type id = values_type_of(type).id();
  if (id == BINARY || id == LARGE_BINARY || id == BINARY_VIEW) return Values::bytes;
  if (id == STRING || id == LARGE_STRING || id == STRING_VIEW) return Values::text;
  if (id == UINT8 || id == FIXED_SIZE_BINARY) return Values::small_unsigned;
  return arrow::is_numeric(id) ? Values::numbers : Values::other;
}

bool is_extension(const arrow::Field& field) {
  return field.type()->id() == arrow::Type::EXTENSION ||
         (field.metadata() && field.metadata()->Contains("ARROW:extension:name"));
}

class ColumnFinder {
 public:
  explicit ColumnFinder(const Table& table) : table_(table) {
    for (const auto& field : table.schema->fields()) visit(*field, {field->name()});
  }

  std::vector<Column> columns;

 private:
  void visit(const arrow::Field& field, TableColumn around) {
    const arrow::DataType& type = storage_of(*field.type());
    const bool is_list = arrow::is_list(type.id()) || arrow::is_list_view(type.id());
    if (is_list) {
      around.is_tensor |= is_extension(field) || (around.depth > 0 && type.id() == arrow::Type::FIXED_SIZE_LIST);
      ++around.depth;
    }
    if (type.num_fields() == 0 && type.id() != arrow::Type::STRUCT) return add_leaf(type, std::move(around));

    const size_t first = columns.size();
    for (const auto& child : type.fields()) {
      TableColumn inner = around;
      if (!is_list) inner.name += '.' + child->name();
      visit(*child, std::move(inner));
    }
    if (type.id() == arrow::Type::STRUCT) join_bytes_and_path(first, around);
  }

  void add_leaf(const arrow::DataType& type, TableColumn described) {
    described.values = values_of(type);
    const auto piece = std::ranges::find_if(table_.piece_rows, [](uint64_t rows) { return rows > 0; });
    if (piece != table_.piece_rows.end()) {
      const auto index = static_cast<uint64_t>(piece - table_.piece_rows.begin());
      described.values_per_row = table_.count_values(index, leaves_) / *piece;
    }
    if (type.id() == arrow::Type::FIXED_SIZE_BINARY)
      described.values_per_row *= static_cast<uint64_t>(type.byte_width());
    const bool is_text = described.values == Values::text;
    columns.push_back({std::move(described), leaves_++, is_text});
  }

  /// Where no row has bytes, pyarrow gives them the type null.
  void join_bytes_and_path(size_t first, const TableColumn& around) {
    const auto find = [&](const char* name) {
      return std::find_if(columns.begin() + static_cast<ptrdiff_t>(first), columns.end(), [&](const Column& column) {
        return column.described.name == around.name + name && column.described.depth == around.depth;
      });
    };
    const auto is_readable = [&](auto column) {
      return column != columns.end() &&
             (column->described.values == Values::bytes || column->described.values == Values::text);
    };
    const auto bytes = find(".bytes");
    const auto path = find(".path");
    if (bytes == columns.end()) return;
    if (bytes->described.values == Values::bytes) {
      if (is_readable(path)) bytes->path_leaf = path->leaf;
    } else if (bytes->described.values == Values::other && is_readable(path)) {
      *bytes = {around, path->leaf, true};
    } else {
      return;
    }
    bytes->described.name = around.name;
    bytes->described.values = Values::bytes;
    if (path != columns.end()) columns.erase(path);
  }

  const Table& table_;
  size_t leaves_ = 0;
};

}  // namespace

void check_metadata_size(uint64_t bytes) {
  if (bytes > uint64_t{256} << 20) throw BadImage(ProblemKind::too_large, "its metadata has more than 256 MiB");
}

const arrow::DataType& storage_of(const arrow::DataType& type) {
  const auto* const extension = dynamic_cast<const arrow::ExtensionType*>(&type);
  return extension != nullptr ? *extension->storage_type() : type;
}

std::vector<Column> columns_of(const Table& table) {
  return ColumnFinder(table).columns;
}

}  // namespace pixstat
