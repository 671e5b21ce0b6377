#include "helpers/arrow/cell_text.hpp"

#include <arrow/scalar.h>
#include <arrow/type_traits.h>

namespace pixstat {

CellKind cell_kind_of(const arrow::DataType& type) {
  using enum arrow::Type::type;
  const arrow::Type::type id = type.id();
  if (arrow::is_numeric(id) || arrow::is_decimal(id) || id == BOOL) return CellKind::number;
  if (id == DATE32 || id == DATE64 || id == TIMESTAMP) return CellKind::time;
  const bool is_text = arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id) || id == NA;
  return is_text ? CellKind::text : CellKind::other;
}

std::optional<std::string> cell_text(const arrow::Scalar& value) {
  if (!value.is_valid) return std::nullopt;
  if (const auto* const bytes = dynamic_cast<const arrow::BaseBinaryScalar*>(&value)) return std::string(bytes->view());
  std::string text = value.ToString();
  return text == "nan" ? std::nullopt : std::optional(std::move(text));
}

}  // namespace pixstat
