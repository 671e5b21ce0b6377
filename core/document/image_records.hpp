#pragma once

#include <optional>

/// The records of --audit, as one string in a document's state. docs/document.md has the layout.
#include "core/accumulate/totals.hpp"

namespace pixstat::inline document {

/// See ImageRecord. Channels without values have NaN.
std::array<float, 4> looks_of(std::vector<double> means, std::vector<double> variances);
ImageRecord record_of(const std::string& path, const UnitStats& image);

std::string encode_records(const std::vector<ImageRecord>& records);
/// None unless it holds exactly `count`.
std::optional<std::vector<ImageRecord>> decode_records(std::string_view text, uint64_t count);

/// The records' ImageHashes are a string of their own.
std::string encode_hashes(const std::vector<ImageRecord>& records);
/// False unless it holds those of exactly these records.
bool decode_hashes(std::string_view text, std::vector<ImageRecord>& records);
/// So are their numbers of slices, where some are volumes.
std::string encode_depths(const std::vector<ImageRecord>& records);
bool decode_depths(std::string_view text, std::vector<ImageRecord>& records);

}  // namespace pixstat::inline document
