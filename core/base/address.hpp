#pragma once

#include <string>
#include <string_view>

/// The text of places that are not on this disk, such as s3://bucket/key.
namespace pixstat::inline base {

/// Whether it begins with a scheme and "://", even one that pixstat cannot read.
bool is_address(std::string_view text);
/// In lower case. Empty if it is no address.
std::string scheme_of(std::string_view text);

bool is_s3(std::string_view text);
/// Whether it begins with http:// or https://.
bool is_web(std::string_view text);
/// Whether it begins with hf://, for the Hugging Face Hub.
bool is_hub(std::string_view text);

/// What may be shown of an address: it lacks the user, the password, the query and the fragment. Paths and S3's keys
/// stay as they are.
std::string shown_address(std::string_view text);
/// For a command or other text with addresses in it: each user with its password, and each query, becomes "...".
std::string without_secrets(std::string text);

/// A % that is not followed by two hexadecimal digits stands for itself.
std::string percent_decoded(std::string_view text);
/// An address on the web with its names as they would be on disk. Other paths stay as they are.
std::string with_plain_names(std::string_view label);

}  // namespace pixstat::inline base
