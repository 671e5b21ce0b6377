#pragma once

#include "client/correction.hpp"
#include "client/flag.hpp"

namespace pixstat::inline client {

struct ParsedWords {
  std::vector<std::string> operands;
  /// All the words, each flag with its value.
  std::vector<ScanCommand::Part> parts;
};

/// Sets the flags that are among the words after "pixstat". `is_named` if the first is the command. Throws Error.
ParsedWords parse_words(const std::vector<std::string>& words, bool is_named, const std::vector<Flag>& flags);

/// Whether a word of this command line may name a source: something here, or on the server that it names.
bool may_be_source(const std::string& word, const std::vector<std::string>& words);

}  // namespace pixstat::inline client
