#pragma once

#include <map>

#include "server/jobs/crash_record.hpp"
#include "server/jobs/job_store.hpp"
#include "server/jobs/scan_queue.hpp"

namespace pixstat {

/// Scans that outlive their client and the server. Any thread may call it.
class Jobs {
 public:
  static constexpr int64_t max_kept = 1000;
  static constexpr std::chrono::days time_kept{30};

  /// Makes a scan of a job's request, within today's roots. Throws Error.
  using Resolve = std::function<ScanRequest(const std::string& request)>;
  using Warn = std::function<void(const std::string& message)>;

  /// Opens the store in `folder`, which may be empty. `queue` must be closed before this ends. Throws Error.
  Jobs(const std::string& folder, ScanQueue& queue, size_t max_unfinished, Resolve resolve, Warn warn);

  /// Takes up what the last run left unfinished.
  void resume();
  /// From here on, a scan that is stopped leaves its job for the next start.
  void suspend();

  // These wait for the disk. They throw Error.
  Job submit(std::string request);
  /// A job that has ended stays as it is.
  Job cancel(const std::string& id);
  std::string result(const std::string& id);

  // These never wait.
  Job find(const std::string& id) const;
  std::map<JobStatus, uint64_t> census() const;
  /// The newest first.
  std::vector<Job> all() const;

 private:
  struct Entry {
    Job job;
    uint64_t number = 0;
    /// Null once it has ended.
    std::shared_ptr<const ScanState> scan;
    std::stop_source gone{std::nostopstate};

    JobStatus status() const;
    Job now() const;
  };

  Entry queued(Job job, bool was_accepted);
  void put(Entry entry);
  void judge(Job& job, const CrashRecord::Death& death) const;
  void on_start(const std::string& id);
  void on_end(const std::string& id, const Ending& ending);
  /// False while another program, such as a backup, holds the store.
  bool try_to_end(const std::string& id, const Ending& ending);
  void end(Job job, JobStatus status, std::string_view result = {});
  void expire();

  JobStore store_;
  std::optional<CrashRecord> crash_record_;
  ScanQueue& queue_;
  size_t max_unfinished_;
  Resolve resolve_;
  Warn warn_;

  /// Held through each change, on the disk and then in memory. Whoever holds it may read the entries.
  std::mutex changing_;
  bool suspended_ = false;
  uint64_t numbered_ = 0;
  mutable std::mutex reading_;
  std::map<std::string, Entry> entries_;
  std::jthread sweeper_;
};

}  // namespace pixstat
