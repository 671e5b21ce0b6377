#pragma once

#include "core/base/json.hpp"
#include "pixstat/fingerprint.hpp"
#include "server/saved/version_name.hpp"

/// The results that a server has saved. Each function throws Error.
namespace pixstat::inline client {

/// Where a saved result is.
struct SavedResult {
  /// The server's URL, without a slash at its end.
  std::string server;
  VersionName place;
  /// Each is empty for the document's own choice.
  std::string input;
  std::string split;
  /// Set if a fingerprint is that of one group. A URL does not choose it.
  std::string group;

  /// The inverse of `url`. It refuses every other URL, since the token is sent to what it returns.
  static SavedResult at(const std::string& url);
  /// From a server's JSON, with `name`, `version`, and perhaps the choice.
  static SavedResult read(const std::string& server, const Json& json);

  /// As ServerClient takes it.
  std::string route() const;
  std::string url() const { return server + '/' + route(); }
  Json json() const;
};

struct SaveOutcome {
  SavedResult result;
  /// False if that very result was there already.
  bool is_new = false;
};

std::string download_result(const SavedResult& result);
SaveOutcome save_on_server(const std::string& url, const VersionName& name, std::string document);
/// The oldest first.
std::vector<SavedResult> find_on_server(const std::string& url, const Fingerprint& fingerprint);

}  // namespace pixstat::inline client
