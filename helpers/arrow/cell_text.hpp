#pragma once

#include <arrow/type_fwd.h>

#include <optional>

#include "core/formats/tables/table_protocol.hpp"

namespace pixstat {

/// For a type that is neither a dictionary nor an extension.
CellKind cell_kind_of(const arrow::DataType& type);
/// None for a null and for NaN. A time with a zone is in UTC.
std::optional<std::string> cell_text(const arrow::Scalar& value);

}  // namespace pixstat
