#pragma once

#include <map>

#include "core/base/json.hpp"
#include "pixstat/document.hpp"

/// What the store keeps beside a document, so that lists and lookups need not read it. Beside the name of an
/// input stands its `alias`, if it has one.
namespace pixstat::inline saved {

/// Equal for results of the same data and options. It does not depend on where the data lies, on the names of its
/// files, or on files that are no images.
std::string identity_of(const Document& document);

/// The fingerprint, counts, means and stds that a list of versions shows.
Json listed_numbers(const Document& document);

/// Each fingerprint that a release made from this document may have. Its value is a JSON object with the `input`,
/// `split` or `group` to choose, which is empty for the document's own.
std::map<std::string, std::string> fingerprints_of(const Document& document);

}  // namespace pixstat::inline saved
