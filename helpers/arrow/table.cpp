#include "helpers/arrow/table.hpp"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>

#include "helpers/arrow/cell_text.hpp"

namespace pixstat {
namespace {

using Values = TableColumn::Values;

/// An extension type's storage, and any other type itself.
const arrow::DataType& storage_of(const arrow::DataType& type) {
  const auto* const extension = dynamic_cast<const arrow::ExtensionType*>(&type);
  return extension != nullptr ? *extension->storage_type() : type;
}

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
  explicit ColumnFinder(Table& table) : table_(table) { visit_all(table.schema->fields(), {}, false); }

  std::vector<Column> columns;

 private:
  void visit_all(const arrow::FieldVector& fields, const TableColumn& around, bool is_list) {
    next_.path.push_back(0);
    for (const auto& field : fields) {
      TableColumn inner = around;
      if (!is_list) inner.name += (next_.path.size() > 1 ? "." : "") + field->name();
      visit(*field, std::move(inner));
      ++next_.path.back();
    }
    next_.path.pop_back();
  }

  void visit(const arrow::Field& field, TableColumn around) {
    const arrow::DataType& type = storage_of(*field.type());
    const bool is_list = arrow::is_list(type.id()) || arrow::is_list_view(type.id());
    if (is_list) {
      around.is_tensor |= is_extension(field) || (around.depth > 0 && type.id() == arrow::Type::FIXED_SIZE_LIST);
      ++around.depth;
    }
    if (type.num_fields() == 0 && type.id() != arrow::Type::STRUCT) return add_leaf(type, std::move(around));

    const size_t first = columns.size();
    visit_all(type.fields(), around, is_list);
    if (type.id() == arrow::Type::STRUCT) join_bytes_and_path(first, around);
  }

  void add_leaf(const arrow::DataType& type, TableColumn described) {
    described.values = values_of(type);
    described.kind = cell_kind_of(values_type_of(type));
    const bool is_text = described.values == Values::text;
    // Counting may read the column, so it is left to lists that could be raw pixels.
    const bool is_array = described.depth > 0 && !is_text && described.values != Values::bytes;
    described.values_per_row = is_array ? values_per_row() : 1;
    if (type.id() == arrow::Type::FIXED_SIZE_BINARY)
      described.values_per_row *= static_cast<uint64_t>(type.byte_width());
    columns.push_back({std::move(described), next_, is_text});
    ++next_.number;
  }

  /// In the first piece that has rows.
  uint64_t values_per_row() {
    for (size_t piece = 0; piece < table_.piece_rows.size(); ++piece) {
      if (const uint64_t rows = table_.piece_rows[piece]; rows > 0) return table_.count_values(piece, next_) / rows;
    }
    return 0;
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
    bytes->described.kind = CellKind::other;
    if (path != columns.end()) columns.erase(path);
  }

  Table& table_;
  Leaf next_;
};

}  // namespace

std::vector<Column> columns_of(Table& table) {
  return ColumnFinder(table).columns;
}

}  // namespace pixstat
