#pragma once

#include <vector>

#include "core/manifest/writing.hpp"
#include "server/jobs/job.hpp"
#include "server/store/store.hpp"

namespace pixstat::inline jobs {

struct ManifestPiece {
  std::string text;
  bool is_last;
};

/// Keeps jobs and their results in the store. Calls throw StoreError.
class JobStore {
 public:
  explicit JobStore(Store& store) : store_(store) {}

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
  Store& store_;
};

}  // namespace pixstat::inline jobs
