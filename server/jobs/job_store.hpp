#pragma once

#include <SQLiteCpp/Database.h>

#include <vector>

#include "core/manifest/writing.hpp"
#include "server/jobs/job.hpp"

namespace pixstat::inline jobs {

struct ManifestPiece {
  std::string text;
  bool is_last;
};

/// Stores jobs and their results in SQLite. Not thread-safe. Every write is on disk when the call returns. Calls throw
/// SQLite::Exception.
class JobStore {
 public:
  /// Without a folder, it lasts as long as the process. Throws Error. It migrates an older store, and leaves a
  /// newer one untouched.
  explicit JobStore(const std::string& folder);

  /// The oldest first.
  std::vector<Job> load();
  /// Throws Error if the manifest cannot be read.
  void save(const Job& job, std::string_view result = {}, const Manifest* manifest = nullptr);
  /// Pieces are numbered from 0. Each but the last has about 1 MiB.
  std::optional<ManifestPiece> manifest_piece(const std::string& id, ManifestFormat format, int64_t number);
  std::optional<std::string> result(const std::string& id);
  /// Removes the jobs that ended before `before_ms`, and all but the `max_kept` that ended last. Returns their IDs.
  std::vector<std::string> expire(int64_t before_ms, int64_t max_kept);

 private:
  void save_manifest(const std::string& id, const Manifest& manifest);

  SQLite::Database database_;
};

}  // namespace pixstat::inline jobs
