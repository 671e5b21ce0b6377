#pragma once

#include <optional>
#include <vector>

#include "pixstat/fingerprint.hpp"
#include "server/saved/version_name.hpp"
#include "server/store/store.hpp"

namespace pixstat::inline saved {

/// Another result is saved under that name and version.
class VersionConflict : public Error {
 public:
  explicit VersionConflict(const VersionName& place);
};

struct SavedVersion {
  /// No other result ever has it, not even after this one is deleted.
  int64_t id = 0;
  VersionName place;
  int64_t saved_ms = 0;
  /// JSON, as `listed_numbers` gives it.
  std::string numbers;
};

/// Results that have a name and a version, never change and never expire. Thread-safe. Calls block, and throw Error.
class SavedResults {
 public:
  struct Saving {
    SavedVersion version;
    /// False if the result was there already.
    bool is_new = false;
  };

  struct Dataset {
    SavedVersion latest;
    int64_t versions = 0;
  };

  struct Match {
    VersionName place;
    /// JSON, as `fingerprints_of` gives it.
    std::string choice;
  };

  explicit SavedResults(Store& store) : store_(store) {}

  bool can_save() const { return !store_.folder().empty(); }
  void require_saving() const { store_.require_folder("save a result"); }

  /// The document is on disk when it returns. Without a version it gets the next number, unless its data and options
  /// are those of the latest. Throws VersionConflict.
  Saving save(const VersionName& place, std::string_view document);
  /// It takes no "latest".
  void remove(const VersionName& place);

  SavedVersion find(const VersionName& place);
  std::string document(const SavedVersion& version);
  /// The newest first, from the one that was saved before `before`, unless that is empty.
  std::vector<SavedVersion> versions(const std::string& name, const std::string& before, std::optional<int64_t> limit);
  /// By name.
  std::vector<Dataset> datasets();
  /// The oldest first. Without a fingerprint, all.
  std::vector<Match> matches(std::optional<Fingerprint> fingerprint);

 private:
  Store& store_;
};

}  // namespace pixstat::inline saved
