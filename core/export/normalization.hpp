#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/image/kind.hpp"
#include "core/options/table.hpp"
#include "pixstat/export.hpp"

namespace pixstat {

/// "[0.5, 1.0]" without its brackets, with every digit that a double needs.
std::string joined(const Numbers& numbers, std::string_view separator = ", ");
/// "[0.485, 0.456, 0.406]", to six digits, for messages.
std::string brief(const Numbers& numbers);

/// The names of the channels that have no values, for a message. Empty if there are none.
std::string empty_channels(const Normalization& normalization);

/// A record gives a document without a state. Throws Error.
Document document_or_record(std::string_view text, std::string_view what);

/// The record, which docs/releases.md describes. It holds no path and no file's name.
Json record_of(const Normalization& normalization);

}  // namespace pixstat
