#pragma once

#include "core/formats/reader.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::inline formats {

inline constexpr std::string_view parquet_extensions = ".parquet .parq";
inline constexpr std::string_view arrow_extensions = ".arrow .arrows .feather";

/// Parquet or Arrow, whose pieces can be read apart.
bool is_table_name(std::string_view path);
bool can_read_tables();
/// For a Parquet or an Arrow file. If tables cannot be read, its one entry says what to install.
std::unique_ptr<Reader> open_table(SharedBytes file, std::string_view path, const ReadOptions& options);

/// Changes when the helper program is replaced or installed.
std::string arrow_id();

}  // namespace pixstat::inline formats
