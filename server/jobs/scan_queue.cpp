#include "server/jobs/scan_queue.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>

#include <algorithm>

#include "core/base/fingerprint.hpp"
#include "core/base/memory.hpp"
#include "core/base/packing.hpp"
#include "core/base/sleep.hpp"
#include "core/base/text.hpp"
#include "core/document/summary.hpp"
#include "core/formats/helper/helper.hpp"
#include "core/fs/pipe.hpp"
#include "core/manifest/manifest.hpp"
#include "core/options/table.hpp"
#include "core/scan/listing_json.hpp"
#include "server/jobs/crash_record.hpp"

namespace pixstat::inline jobs {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto tending_interval = 25ms;
/// A scan that has run for longer is a large one.
constexpr auto small_scan_time = 1s;
/// A short scan is over before anyone wonders how much is left.
constexpr auto counting_delay = 300ms;
/// An idle helper process holds tens of megabytes, and a new one starts within a tenth of a second.
constexpr auto helper_idle_time = 1s;

Error shutting_down() {
  return {Failure::cancelled, "the server is shutting down"};
}

}  // namespace

struct ScanQueue::Scan : ScanState {
  ScanRequest request;
  std::string tag;
  std::optional<SharingObserver> observer;
  std::vector<Listener> listeners;
  /// Of its present run.
  std::stop_source stop;
  bool has_made_way = false;
  bool is_suspect = false;

  /// Null unless it is an upload.
  const Pipe* pipe() const { return request.is_upload() ? request.sources.front().pipe.get() : nullptr; }
  /// Listeners that are gone stay in the list until the queue is next tended.
  bool is_wanted() const {
    return std::ranges::any_of(listeners, [](const Listener& listener) { return !listener.gone.stop_requested(); });
  }
  bool waits_for_client() const { return pipe() != nullptr && (running ? pipe()->is_stalled() : !pipe()->is_ready()); }
};

/// An upload may block one of oneTBB's workers, so there may be more of them than cores. CoreShare lets them take
/// turns.
struct ScanQueue::SpareWorkers : tbb::global_control {
  explicit SpareWorkers(unsigned cores)
      : global_control(max_allowed_parallelism, cores + max_uploading + max_stalled) {}
};

ScanQueue::ScanQueue(unsigned cores, size_t max_waiting, Cache& cache, std::function<void(const std::string&)> warn)
    : cores_(cores),
      max_waiting_(max_waiting),
      cache_(cache),
      warn_(std::move(warn)),
      share_(cores),
      spare_workers_(std::make_unique<SpareWorkers>(cores)) {
  for (unsigned i = 0; i < max_running; ++i) threads_.emplace_back([this] { work(); });
  tender_ = std::jthread([this](const std::stop_token& stop) { tend(stop); });
}

ScanQueue::~ScanQueue() {
  close();
}

std::string ScanQueue::tag_of(const ScanRequest& request) {
  std::string key = packed(options_key(request.options, OptionScope::request));
  // A scan's tag stays that by which an earlier run's record of a crash names it.
  if (request.command != "scan") key += packed(request.command);
  for (const Source& source : request.sources)
    key += packed(source.label, reinterpret_cast<uintptr_t>(source.pipe.get()));
  return Fingerprint::of(as_bytes(key)).text();
}

std::shared_ptr<const ScanState> ScanQueue::add(ScanRequest request, Listener listener, History history) {
  const std::string tag = tag_of(request);
  request.options.threads = cores_;
  request.cache = &cache_;

  const std::lock_guard lock(mutex_);
  if (closed_) throw shutting_down();
  auto scan = std::find_if(scans_.begin(), scans_.end(),
                           [&](const auto& other) { return other->tag == tag && other->is_wanted(); });
  if (scan == scans_.end()) {
    if (history == History::none && scans_.size() - slots().idle >= max_running + max_waiting_) {
      throw Error(Failure::busy, fmt::format("the queue is full, with {}", count_of(scans_.size(), "scan")));
    }
    scan = scans_.insert(scans_.end(), std::make_shared<Scan>());
    request.observer = &(*scan)->observer.emplace(share_, tag);
    (*scan)->request = std::move(request);
    (*scan)->tag = tag;
    changed_.notify_all();
  }
  if (history == History::suspect) (*scan)->is_suspect = true;
  (*scan)->listeners.push_back(std::move(listener));
  return *scan;
}

void ScanQueue::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  const Scans unfinished = std::exchange(scans_, {});
  std::vector<Listener> listeners;
  for (const auto& scan : unfinished) {
    scan->stop.request_stop();
    for (Listener& listener : std::exchange(scan->listeners, {})) listeners.push_back(std::move(listener));
  }
  changed_.notify_all();
  lock.unlock();
  for (const Listener& listener : listeners) listener.on_end({.error = shutting_down()});
  tender_ = {};
  threads_.clear();
}

ScanQueue::Census ScanQueue::census() const {
  const std::lock_guard lock(mutex_);
  Census census{.started = started_, .images = images_};
  for (const auto& scan : scans_) {
    ++(scan->running ? census.running : census.waiting);
    census.images += scan->progress.images;
  }
  return census;
}

ScanQueue::Slots ScanQueue::slots() const {
  Slots slots;
  for (const auto& scan : scans_) {
    if (scan->waits_for_client()) {
      ++slots.idle;
    } else if (scan->running) {
      ++slots.running;
      if (scan->request.is_upload()) ++slots.uploading;
    }
  }
  return slots;
}

/// One that has not run yet may be small, and so goes first. Of those, the oldest and the newest take turns, so that a
/// newcomer does not wait for a whole queue of large ones to be tried.
std::shared_ptr<ScanQueue::Scan> ScanQueue::next_to_run() const {
  const auto uploads = std::ranges::count_if(scans_, [](const auto& scan) { return scan->running && scan->pipe(); });
  const bool takes_upload = slots().uploading < max_uploading && uploads < max_uploading + max_stalled;
  const bool takes_suspect =
      std::ranges::none_of(scans_, [](const auto& scan) { return scan->running && scan->is_suspect; });
  std::shared_ptr<Scan> next;
  for (const auto& scan : scans_) {
    if (scan->is_suspect && !takes_suspect) continue;
    if (scan->running || (scan->request.is_upload() && (!takes_upload || scan->waits_for_client()))) continue;
    if (!next || (!scan->has_made_way && (next->has_made_way || started_ % 2 == 1))) next = scan;
  }
  return next;
}

void ScanQueue::work() {
  for (std::unique_lock lock(mutex_);;) {
    std::shared_ptr<Scan> scan;
    changed_.wait(lock,
                  [&] { return closed_ || (slots().running < max_running && (scan = next_to_run()) != nullptr); });
    if (closed_) return;
    ++started_;
    scan->started = Clock::now();
    scan->running = true;
    scan->stop = {};
    const std::stop_token stop = scan->stop.get_token();
    std::vector<Listener> listeners = scan->listeners;
    lock.unlock();
    for (const Listener& listener : listeners) {
      if (listener.on_start) listener.on_start();
    }
    const Ending ending = run(*scan, stop);

    lock.lock();
    images_ += scan->progress.images;
    changed_.notify_all();
    if (ending.error && stop.stop_requested() && !scan->listeners.empty()) {
      scan->running = false;
      scan->progress.reset();
      continue;
    }
    scans_.remove(scan);
    listeners = std::exchange(scan->listeners, {});
    lock.unlock();
    for (const Listener& listener : listeners) listener.on_end(ending);
    lock.lock();
  }
}

Ending ScanQueue::run(Scan& scan, const std::stop_token& stop) const try {
  keep_memory_for_unwinding();
  const CrashRecord::ScanThread own(scan.tag);
  if (scan.request.command == "ls") return {write_listing(list_dataset(scan.request, stop))};
  const std::jthread counter([&](const std::stop_token& ended) {
    const CrashRecord::ScanThread counting(scan.tag);
    if (scan.request.is_upload() || scan.total_bytes > 0 || !sleep_unless_stopped(counting_delay, ended)) return;
    scan.total_bytes = bytes_to_scan(scan.request, ended).value_or(0);
  });
  std::shared_ptr<const Manifest> manifest;
  ScanRequest request = scan.request;
  request.on_manifest = [&](const Manifest& made) { manifest = std::make_shared<Manifest>(made); };
  try {
    const Document document = pixstat::scan(request, stop, &scan.progress);
    return {write_document(document), std::nullopt, manifest, describe_units(document)};
  } catch (const Error& error) {
    return {.error = error, .manifest = manifest};
  }
} catch (const Error& error) {
  return {.error = error};
} catch (const std::bad_alloc&) {
  warn_("a scan ran out of memory");
  return {.error = out_of_memory()};
} catch (const std::exception& exception) {  // Its words may hold the server's own paths.
  warn_("a scan failed: " + printable(exception.what()));
  return {.error = Error(Failure::internal, "internal server error during this scan")};
}

void ScanQueue::tend(const std::stop_token& stop) {
  while (sleep_unless_stopped(tending_interval, stop)) {
    dismiss_idle_helpers(helper_idle_time);
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, helper_idle_time, [this] { return !scans_.empty(); });
    std::erase_if(scans_, [](const auto& scan) {
      std::erase_if(scan->listeners, [](const Listener& listener) { return listener.gone.stop_requested(); });
      if (scan->listeners.empty()) scan->stop.request_stop();
      return scan->listeners.empty() && !scan->running;
    });
    make_way();
    offer_slot();
  }
}

/// Nothing tells the queue when an upload stalls or becomes ready. One that has stalled keeps its thread.
void ScanQueue::offer_slot() try {
  if (closed_ || slots().running >= max_running || !next_to_run()) return;
  const auto busy = std::ranges::count_if(scans_, [](const auto& scan) { return scan->running.load(); });
  if (static_cast<size_t>(busy) == threads_.size()) threads_.emplace_back([this] { work(); });
  changed_.notify_all();
} catch (const std::exception&) {  // Without another thread, the scan waits.
}

/// Where large scans have every place and a new one waits, the one that began last goes back to wait. It loses little,
/// since it resumes from the cache, and the older ones are sure to finish.
void ScanQueue::make_way() {
  const auto next = next_to_run();
  if (!next || next->has_made_way) return;
  unsigned running = 0;
  Scan* youngest = nullptr;
  for (const auto& scan : scans_) {
    if (!scan->running || scan->stop.stop_requested() || scan->waits_for_client()) continue;
    ++running;
    if (!scan->request.is_upload() && (youngest == nullptr || scan->started.load() > youngest->started.load())) {
      youngest = scan.get();
    }
  }
  if (running < max_running || youngest == nullptr) return;
  if (!youngest->has_made_way && Clock::now() - youngest->started.load() < small_scan_time) return;
  youngest->has_made_way = true;
  youngest->stop.request_stop();
}

}  // namespace pixstat::inline jobs
