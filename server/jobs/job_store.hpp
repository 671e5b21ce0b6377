#pragma once

#include <vector>

#include "core/cache/database.hpp"
#include "server/jobs/job.hpp"

namespace pixstat {

/// Jobs and their results in SQLite, for one thread at a time. What a call has written is on the disk when it returns.
/// Calls throw DatabaseError.
class JobStore {
 public:
  /// Without a folder, it lasts as long as the process. Throws Error, and leaves a newer version's store untouched.
  explicit JobStore(const std::string& folder);

  /// The oldest first.
  std::vector<Job> load();
  void save(const Job& job, std::string_view result = {});
  std::optional<std::string> result(const std::string& id);
  /// Removes the jobs that ended before then, and those past a number of the last to end. Returns their IDs.
  std::vector<std::string> expire(int64_t before_ms, int64_t max_kept);

 private:
  Database database_;
};

}  // namespace pixstat
