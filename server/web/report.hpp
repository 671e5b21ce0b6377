#pragma once

#include <string>
#include <string_view>

/// Both take a document's text, and throw Error, which calls it `what`.
namespace pixstat {

/// What the page shows, as JSON: the `document` without its state, and each text target's export among `snippets`.
std::string write_view(std::string_view document, std::string_view what);

/// That view, and all that draws it, as one HTML file.
std::string write_report(std::string_view document, std::string_view what);

}  // namespace pixstat
