#pragma once

#include "core/base/json.hpp"

namespace pixstat::inline options {

/// Adds the keys `advice`, `options` and `exclude` to a warning or an error, as docs/document.md describes them.
void write_advice(const std::vector<Advice>& advice, Json& holder);
/// Drops what is not an option of a document, since the JSON may be anyone's.
std::vector<Advice> read_advice(const Json& holder);

}  // namespace pixstat::inline options
