#pragma once

#include <string>
#include <string_view>

namespace pixstat::inline dataset {

bool is_ascii(std::string_view text);
bool is_utf8(std::string_view text);
/// The name in UTF-8 and in Unicode's form NFC. What is not UTF-8 is read as Windows-1252, which includes Latin-1.
std::string standard_spelling(std::string_view name);

}  // namespace pixstat::inline dataset
