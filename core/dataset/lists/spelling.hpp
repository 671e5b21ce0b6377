#pragma once

#include <string>
#include <string_view>

namespace pixstat::inline dataset {

bool is_ascii(std::string_view text);
bool is_utf8(std::string_view text);
/// The name in Unicode's form NFC. One that is not UTF-8 stays as it is.
std::string standard_spelling(std::string_view name);
/// The same for all texts that differ only in letter case or in Unicode form.
std::string case_folded(std::string_view text);

}  // namespace pixstat::inline dataset
