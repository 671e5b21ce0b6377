#pragma once

#include "pixstat/document.hpp"

/// A document's `state`. What is wrong in one that is read is thrown as any std::exception.
namespace pixstat {

Json write_state(const Document& document);
/// The document's options must have been read.
void read_state(const Json& json, Document& document);

}  // namespace pixstat
