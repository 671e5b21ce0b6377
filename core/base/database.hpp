#pragma once

#include <string_view>

namespace pixstat::inline base {

/// pixstat's own databases. The names of SQLite's auxiliary files start with these names.
inline constexpr std::string_view cache_file_name = "cache-1.sqlite";
inline constexpr std::string_view job_store_file_name = "jobs.sqlite";

/// How long a statement waits for a lock that another process has.
inline constexpr int database_busy_timeout_ms = 2000;

}  // namespace pixstat::inline base
