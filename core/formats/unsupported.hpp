#pragma once

#include "core/formats/format.hpp"

namespace pixstat {

inline constexpr std::string_view parquet_hint = "read it with scan_parquet, of pixstat's Python package";

/// The formats that are recognised only in order to say what to do about them.
std::span<const Format> unsupported_formats();

}  // namespace pixstat
