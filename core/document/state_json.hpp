#pragma once

#include "core/base/json.hpp"
#include "core/document/state.hpp"

namespace pixstat::inline document {

/// A document's `state`.
Json write_state(const Document& document);
/// All the rest of the document must have been read. What is wrong is thrown as any std::exception.
State read_state(const Json& stored, const Document& document);

}  // namespace pixstat::inline document
