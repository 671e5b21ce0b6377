#pragma once

#include "client/saved_result.hpp"
#include "core/release/release.hpp"

namespace pixstat::inline client {

/// The saved results that a server has for the fingerprints in a release's records.
class DatasetLookup {
 public:
  /// Throws Error.
  DatasetLookup(const Release& release, const std::string& url);

  std::string text(const std::string& release_path) const;
  Json json() const;

 private:
  struct Dataset {
    Fingerprint fingerprint;
    /// The model's inputs that were measured on it. Empty if they have no names.
    std::vector<std::string> inputs;
    std::vector<SavedResult> results;
  };

  std::string server_;
  std::vector<Dataset> datasets_;
};

}  // namespace pixstat::inline client
