#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "core/base/error.hpp"
#include "server/saved/version_name.hpp"

namespace pixstat::inline jobs {

enum class JobStatus { queued, running, done, failed, cancelled };

inline constexpr std::array<std::string_view, 5> job_status_names{"queued", "running", "done", "failed", "cancelled"};

inline std::string_view name_of(JobStatus status) {
  return job_status_names.at(static_cast<size_t>(status));
}

/// A scan that the server has promised to finish.
struct Job {
  std::string id;
  /// JSON: {"sources": [...], "options": {...}}, and perhaps "save".
  std::string request;
  JobStatus status = JobStatus::queued;
  /// Milliseconds since 1970. The second is 0 until it has ended.
  int64_t created_ms = 0;
  int64_t ended_ms = 0;
  /// Increases when the server dies while this job is running.
  int64_t strikes = 0;
  std::optional<Error> error;

  uint64_t images = 0;
  /// In the dataset's own nouns: what was decoded so far, and in the end what the result is of. May be empty.
  std::string counted;
  uint64_t bytes = 0;
  /// 0 while it is not known.
  uint64_t total_bytes = 0;
  int64_t running_ms = 0;

  /// The version that its result was saved as, and whether that was not there before.
  std::string saved_version;
  bool created_version = false;

  /// Where its result is to be saved, if anywhere.
  std::optional<VersionName> place_to_save() const;
  bool has_ended() const { return status != JobStatus::queued && status != JobStatus::running; }
};

}  // namespace pixstat::inline jobs
