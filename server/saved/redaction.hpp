#pragma once

#include "pixstat/document.hpp"

namespace pixstat::inline saved {

/// What to call inputs and series, by their own names. Those come from files and folders, which may be named after
/// people, so only well-known words stay.
using Aliases = std::map<std::string, std::string>;
Aliases aliases_in(const Document& document);

/// The same numbers for each input and split, with no path, no name of a file, and nothing about single images. It is
/// a whole document, so every command takes it. `source` stands in for its sources.
Document redacted(const Document& document, const std::string& source);

}  // namespace pixstat::inline saved
