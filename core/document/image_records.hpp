#pragma once

#include <optional>

/// The records of --audit, as one string in a document's state. docs/document.md has the layout.
#include "core/accumulate/totals.hpp"

namespace pixstat {

ImageRecord record_of(const std::string& path, const KindTotals& image, uint32_t width, uint32_t height);

std::string encode_records(const std::vector<ImageRecord>& records);
/// None unless it holds exactly `count`.
std::optional<std::vector<ImageRecord>> decode_records(std::string_view text, uint64_t count);

}  // namespace pixstat
