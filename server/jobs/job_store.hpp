#pragma once

#include <SQLiteCpp/Database.h>

#include <vector>

#include "server/jobs/job.hpp"

namespace pixstat {

/// Stores jobs and their results in SQLite. Not thread-safe. Every write is on disk when the call returns. Calls throw
/// SQLite::Exception.
class JobStore {
 public:
  /// Without a folder, it lasts as long as the process. Throws Error, and leaves a newer version's store untouched.
  explicit JobStore(const std::string& folder);

  /// The oldest first.
  std::vector<Job> load();
  void save(const Job& job, std::string_view result = {});
  std::optional<std::string> result(const std::string& id);
  /// Removes the jobs that ended before `before_ms`, and all but the `max_kept` that ended last. Returns their IDs.
  std::vector<std::string> expire(int64_t before_ms, int64_t max_kept);

 private:
  SQLite::Database database_;
};

}  // namespace pixstat
