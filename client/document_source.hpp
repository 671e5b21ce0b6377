#pragma once

#include "core/base/json.hpp"
#include "pixstat/document.hpp"

/// The operand DOC: a file, "-" for standard input, or the URL of a saved result.
namespace pixstat::inline client {

/// Both throw Error.
std::string document_text_at(const std::string& operand);
Document document_at(const std::string& operand);

/// For the operand DOC|RELEASE.
bool names_release(const std::string& operand);
/// The numbers that it applies to each of its inputs, in a form that stands in for a document. Throws Error.
Json record_of_release(const std::string& path);

}  // namespace pixstat::inline client
