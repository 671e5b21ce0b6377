#pragma once

#include <arrow/type_fwd.h>

#include "core/base/limits.hpp"

namespace pixstat {

/// For pages and batches. The rest of a helper's memory is left for metadata and answers.
inline constexpr uint64_t max_pool_bytes = limits::helper_bytes - (uint64_t{512} << 20);

/// This pool uses malloc, whose failures pixstat hears of. Arrow's default pool does not.
arrow::MemoryPool* memory_pool();

}  // namespace pixstat
