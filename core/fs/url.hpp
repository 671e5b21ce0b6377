#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pixstat::inline fs {

/// An http or https address, whose parts are encoded as a request has them. A request is made from these parts, so
/// libcurl cannot take the address for another than the one that was checked.
struct Url {
  /// It encodes spaces and other scripts, as a browser does, and drops the fragment.
  static std::optional<Url> parse(std::string_view text);

  /// Without the user.
  std::string text() const { return origin + path + query; }
  /// The value of the header that gives the user and the password. Empty if there are none.
  std::string authorization() const;

  /// "https://host", with a port unless it is the usual one.
  std::string origin;
  /// With its password.
  std::string user;
  /// Begins with a slash.
  std::string path;
  /// With its question mark, or empty.
  std::string query;
};

/// Encodes every byte except letters, digits and "-._~", as SigV4 requires.
std::string percent_encoded(std::string_view text, bool keep_slashes = false);

}  // namespace pixstat::inline fs
