#include "server/jobs/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

#include "core/base/memory.hpp"
#include "core/base/sleep.hpp"
#include "core/base/text.hpp"
#include "core/document/summary.hpp"

namespace pixstat::inline jobs {
namespace {

using std::chrono::milliseconds;

/// A job fails after 3 crashes that cannot be traced to a file, or after 60 kills. A kill is rarely the job's fault,
/// but may come from the kernel's out-of-memory killer. Where any of several jobs may be the cause, deaths count only
/// up to one crash, which makes each job a suspect.
constexpr int64_t max_strikes = 60;
constexpr int64_t strikes_for_crash = 20;

std::string new_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

Error no_such_job(const std::string& id) {
  return {Failure::not_found, fmt::format("there is no job {}; it may have expired", printable(id.substr(0, 80)))};
}

/// Identical requests share a scan.
size_t running_scans(const std::vector<Job>& jobs) {
  std::set<std::string_view> requests;
  for (const Job& job : jobs) {
    if (job.status == JobStatus::running) requests.insert(job.request);
  }
  return requests.size();
}

}  // namespace

JobStatus Jobs::Entry::status() const {
  if (!scan) return job.status;
  return scan->running ? JobStatus::running : JobStatus::queued;
}

Job Jobs::Entry::now() const {
  Job current = job;
  if (!scan) return current;
  current.status = status();
  current.images = scan->progress.images;
  current.counted = describe_units(scan->progress.units());
  current.bytes = scan->progress.bytes;
  current.total_bytes = scan->total_bytes;
  const auto running_time = std::chrono::steady_clock::now() - scan->started.load();
  if (current.status == JobStatus::running) current.running_ms = std::chrono::ceil<milliseconds>(running_time).count();
  return current;
}

Jobs::Jobs(Store& store, SavedResults& saved, ScanQueue& queue, size_t max_unfinished, Resolve resolve, Warn warn)
    : store_(store),
      saved_(saved),
      queue_(queue),
      max_unfinished_(max_unfinished),
      resolve_(std::move(resolve)),
      warn_(std::move(warn)) {
  if (!store.folder().empty()) crash_record_.emplace(store.folder());
}

void Jobs::resume() {
  const std::lock_guard lock(write_mutex_);
  std::vector<Job> jobs = store_.load();
  const std::optional<CrashRecord::Death> death = crash_record_ ? crash_record_->last_death() : std::nullopt;
  const bool had_company = running_scans(jobs) > 1;
  for (Job& job : jobs) {
    if (job.has_ended()) continue;
    const bool was_running = std::exchange(job.status, JobStatus::queued) == JobStatus::running;
    // A job that joined a running scan may not have been stored as running.
    if (death && (was_running || !death->scan.empty())) record_failure(job, *death, had_company);
    if (was_running || job.has_ended()) store_.save(job);
  }
  if (crash_record_) crash_record_->begin();
  for (Job& job : jobs) {
    try {
      put(job.has_ended() ? Entry{job}
                          : queued(job, job.strikes < strikes_for_crash ? History::accepted : History::suspect));
    } catch (const Error& error) {
      job.error = error;
      end(job, JobStatus::failed);
    }
  }
  expire();
  expiry_thread_ = std::jthread([this](const std::stop_token& stop) {
    while (sleep_unless_stopped(std::chrono::hours(1), stop)) {
      const std::lock_guard sweeping(write_mutex_);
      expire();
    }
  });
}

void Jobs::record_failure(Job& job, const CrashRecord::Death& death, bool had_company) const {
  try {
    if (!death.scan.empty() && death.scan != ScanQueue::tag_of(resolve_(job.request))) return;
    if (death.path.empty()) {
      const int64_t most = had_company && death.scan.empty() ? std::max(job.strikes, strikes_for_crash) : max_strikes;
      job.strikes = std::min(job.strikes + (death.crashed ? strikes_for_crash : 1), most);
      if (job.strikes < max_strikes) return;
      job.error.emplace(Failure::internal,
                        "the server crashed repeatedly while this job was running, so the job was stopped; it may have "
                        "run out of memory");
    } else {
      job.error.emplace(
          Failure::data,
          fmt::format("reading {} crashed the server; leave it out with the option exclude", printable(death.path)));
    }
  } catch (const Error& error) {
    job.error = error;
  }
  job.status = JobStatus::failed;
  job.ended_ms = now_ms();
  warn_(fmt::format("job {} failed: {}", job.id, job.error->what()));
}

void Jobs::suspend() {
  const std::lock_guard lock(write_mutex_);
  suspended_ = true;
  if (crash_record_) crash_record_->end();
}

Jobs::Entry Jobs::queued(Job job, History history) {
  Entry entry{.gone = {}};
  ScanQueue::Listener listener{entry.gone.get_token(), std::bind_front(&Jobs::on_end, this, job.id),
                               std::bind_front(&Jobs::on_start, this, job.id)};
  entry.scan = queue_.add(resolve_(job.request), std::move(listener), history);
  entry.job = std::move(job);
  return entry;
}

void Jobs::put(Entry entry) {
  const std::lock_guard lock(read_mutex_);
  Entry& place = entries_[entry.job.id];
  entry.number = place.number != 0 ? place.number : ++numbered_;
  place.gone.request_stop();
  place = std::move(entry);
}

Job Jobs::submit(std::string request) {
  check_sources(resolve_(request));
  const std::lock_guard lock(write_mutex_);
  const auto is_unfinished = [](const auto& entry) { return entry.second.scan != nullptr; };
  if (static_cast<size_t>(std::count_if(entries_.begin(), entries_.end(), is_unfinished)) >= max_unfinished_) {
    throw Error(Failure::busy, fmt::format("the queue is full, with {}", count_of(max_unfinished_, "job")));
  }
  Entry entry = queued({.id = new_id(), .request = std::move(request), .created_ms = now_ms()}, History::none);
  Job job = entry.now();
  try {
    store_.save(job);
  } catch (const StoreError&) {
    entry.gone.request_stop();
    throw;
  }
  put(std::move(entry));
  return job;
}

std::string Jobs::adopt(std::string request, const Ending& ending) {
  const std::lock_guard lock(write_mutex_);
  Job job{.id = new_id(),
          .request = std::move(request),
          .created_ms = now_ms(),
          .error = ending.error,
          .counted = ending.counted};
  ending.manifest->read([&](const ManifestRow& row) { job.images += row.status == UnitStatus::used ? 1 : 0; });
  end(job, job.error ? JobStatus::failed : JobStatus::done, ending.document, ending.manifest.get());
  expire();
  return job.id;
}

void Jobs::on_start(const std::string& id) try {
  const std::lock_guard lock(write_mutex_);
  const auto entry = entries_.find(id);
  if (entry != entries_.end() && entry->second.scan) store_.save(entry->second.now());
} catch (const StoreError& error) {
  warn_(error.what());
}

void Jobs::on_end(const std::string& id, const Ending& ending) {
  try {
    while (!try_to_end(id, ending)) std::this_thread::sleep_for(milliseconds(100));
  } catch (const std::bad_alloc&) {  // For a copy of the document.
    if (!ending.error || ending.manifest) on_end(id, {.error = out_of_memory()});
  } catch (const Error& error) {  // From reading the manifest.
    if (ending.manifest) on_end(id, {.error = error});
  }
}

bool Jobs::try_to_end(const std::string& id, const Ending& ending) {
  const std::lock_guard lock(write_mutex_);
  const auto entry = entries_.find(id);
  if (entry == entries_.end() || !entry->second.scan || (suspended_ && ending.error)) return true;
  Job job = entry->second.now();
  job.error = ending.error;
  if (!job.error) job.counted = ending.counted;
  try {
    if (!job.error) save_result(job, ending.document);
    end(job, job.error ? JobStatus::failed : JobStatus::done, ending.document, ending.manifest.get());
  } catch (const StoreError& error) {  // The store still has it as unfinished, so the next start runs it again.
    if (error.is_locked()) return suspended_;
    job.error = error;
    job.status = JobStatus::failed;
    job.ended_ms = now_ms();
    warn_(job.error->what());
    put({job});
  }
  expire();
  return true;
}

/// If the server dies before the job has ended too, the job runs again and finds its result there.
void Jobs::save_result(Job& job, std::string_view result) try {
  const std::optional<VersionName> place = job.place_to_save();
  if (!place) return;
  const SavedResults::Saving saving = saved_.save(*place, result);
  job.saved_version = saving.version.place.version;
  job.created_version = saving.is_new;
} catch (const StoreError&) {
  throw;
} catch (const Error& error) {
  job.error = error;
}

void Jobs::end(Job job, JobStatus status, std::string_view result, const Manifest* manifest) {
  job.status = status;
  job.ended_ms = now_ms();
  if (status == JobStatus::done) job.total_bytes = job.bytes;
  store_.save(job, result, manifest);
  put({std::move(job)});
}

Job Jobs::cancel(const std::string& id) {
  const std::lock_guard lock(write_mutex_);
  if (const Job job = find(id); !job.has_ended()) end(job, JobStatus::cancelled);
  Job job = find(id);
  expire();
  return job;
}

void Jobs::expire() try {
  for (const std::string& id : store_.expire(now_ms() - milliseconds(retention_time).count(), max_kept)) {
    const std::lock_guard lock(read_mutex_);
    entries_.erase(id);
  }
} catch (const StoreError& error) {
  warn_(error.what());
}

std::string Jobs::result(const std::string& id) {
  std::optional<std::string> result = store_.result(id);
  if (!result) throw no_such_job(id);
  return std::move(*result);
}

std::optional<ManifestPiece> Jobs::manifest_piece(const std::string& id, ManifestFormat format, int64_t number) {
  return store_.manifest_piece(id, format, number);
}

Job Jobs::find(const std::string& id) const {
  const std::lock_guard lock(read_mutex_);
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) throw no_such_job(id);
  return entry->second.now();
}

std::map<JobStatus, uint64_t> Jobs::count_by_status() const {
  const std::lock_guard lock(read_mutex_);
  std::map<JobStatus, uint64_t> counts;
  for (const auto& [id, entry] : entries_) ++counts[entry.status()];
  return counts;
}

std::vector<Job> Jobs::all() const {
  const std::lock_guard lock(read_mutex_);
  std::map<uint64_t, const Entry*, std::greater<>> ordered;
  for (const auto& [id, entry] : entries_) ordered[entry.number] = &entry;
  std::vector<Job> jobs;
  jobs.reserve(ordered.size());
  for (const auto& [number, entry] : ordered) jobs.push_back(entry->now());
  return jobs;
}

}  // namespace pixstat::inline jobs
