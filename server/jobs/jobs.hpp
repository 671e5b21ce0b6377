#pragma once

#include <map>

#include "server/jobs/crash_record.hpp"
#include "server/jobs/job_store.hpp"
#include "server/jobs/scan_queue.hpp"
#include "server/saved/saved_results.hpp"

namespace pixstat::inline jobs {

/// Scans that continue after the client disconnects or the server restarts. Thread-safe.
class Jobs {
 public:
  static constexpr int64_t max_kept = 1000;
  static constexpr std::chrono::days retention_time{30};

  /// Builds the scan for a job's request, with the current roots. Throws Error.
  using Resolve = std::function<ScanRequest(const std::string& request)>;
  using Warn = std::function<void(const std::string& message)>;

  /// Close `queue` before destroying this object. Throws Error.
  Jobs(Store& store, SavedResults& saved, ScanQueue& queue, size_t max_unfinished, Resolve resolve, Warn warn);

  /// Restarts the jobs that the last run left unfinished.
  void resume();
  /// After this call, a scan that is stopped leaves its job unfinished for the next run.
  void suspend();

  // These block on disk I/O, and throw Error.
  Job submit(std::string request);
  /// Stores a scan that has ended without being a job, so that its manifest can be fetched. Returns its ID.
  std::string adopt(std::string request, const Ending& ending);
  /// A job that has ended stays as it is.
  Job cancel(const std::string& id);
  std::string result(const std::string& id);
  std::optional<ManifestPiece> manifest_piece(const std::string& id, ManifestFormat format, int64_t number);

  // These never block.
  Job find(const std::string& id) const;
  std::map<JobStatus, uint64_t> count_by_status() const;
  /// The newest first.
  std::vector<Job> all() const;

 private:
  using History = ScanQueue::History;

  struct Entry {
    Job job;
    uint64_t number = 0;
    /// Null once it has ended.
    std::shared_ptr<const ScanState> scan;
    std::stop_source gone{std::nostopstate};

    JobStatus status() const;
    Job now() const;
  };

  Entry queued(Job job, History history);
  void put(Entry entry);
  void record_failure(Job& job, const CrashRecord::Death& death, bool had_company) const;
  void on_start(const std::string& id);
  void on_end(const std::string& id, const Ending& ending);
  /// Returns false while another program, such as a backup, has locked the store.
  bool try_to_end(const std::string& id, const Ending& ending);
  void save_result(Job& job, std::string_view result);
  void end(Job job, JobStatus status, std::string_view result = {}, const Manifest* manifest = nullptr);
  void expire();

  JobStore store_;
  SavedResults& saved_;
  std::optional<CrashRecord> crash_record_;
  ScanQueue& queue_;
  size_t max_unfinished_;
  Resolve resolve_;
  Warn warn_;

  /// Locked during each change, on disk and then in memory. It also allows reading the entries.
  std::mutex write_mutex_;
  bool suspended_ = false;
  uint64_t numbered_ = 0;
  mutable std::mutex read_mutex_;
  std::map<std::string, Entry> entries_;
  std::jthread expiry_thread_;
};

}  // namespace pixstat::inline jobs
