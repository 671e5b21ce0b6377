#include "server/watches/watches.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/memory.hpp"
#include "core/base/text.hpp"
#include "server/watches/baseline_images.hpp"
#include "server/watches/new_files.hpp"

namespace pixstat::inline watches {
namespace {

/// After so many deaths of the server in its checks, a watch waits for its interval, so that the server stays up.
constexpr int64_t max_deaths = 3;
/// A full queue or a missing mount should not cost a day's check.
constexpr std::chrono::seconds retry_time = std::chrono::minutes(5);

Error no_such_watch(const std::string& name) {
  return {Failure::not_found, fmt::format("there is no watch {}", name)};
}

Error watches_closed() {
  return {Failure::cancelled, "the server is shutting down"};
}

std::chrono::milliseconds time_to_next_check(const Watch& watch) {
  const bool retries = watch.error && watch.strikes < max_deaths;
  const std::chrono::milliseconds pause = retries ? std::min(watch.plan.interval, retry_time) : watch.plan.interval;
  // The clock may have been set back.
  return pause - std::chrono::milliseconds(std::max<int64_t>(now_ms() - watch.checked_ms, 0));
}

void call_all(const std::vector<std::function<void()>>& callbacks) {
  for (const auto& callback : callbacks) callback();
}

}  // namespace

Watches::Watches(Store& store, SavedResults& saved, ScanQueue& queue, Resolve resolve, Warn warn)
    : store_(store),
      watch_store_(store),
      saved_(saved),
      queue_(queue),
      resolve_(std::move(resolve)),
      warn_(std::move(warn)) {}

Watches::~Watches() {
  close();
}

void Watches::resume() {
  for (Watch& watch : watch_store_.load()) {
    if (watch.strikes >= max_deaths) {
      watch.error.emplace(
          Failure::internal,
          "the server crashed repeatedly during this watch's checks; a file may crash it, or it may run out of memory");
      watch.checked_ms = now_ms();
    }
    const std::lock_guard lock(mutex_);
    entries_[watch.name] = {watch, Clock::now() + time_to_next_check(watch)};
  }
  if (store_.folder().empty()) return;
  for (unsigned i = 0; i < max_checking; ++i) threads_.emplace_back([this] { work(); });
}

void Watches::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  Callbacks waiting;
  for (auto& [name, entry] : entries_) {
    entry.stop.request_stop();
    std::ranges::move(std::exchange(entry.waiting, {}), std::back_inserter(waiting));
  }
  changed_.notify_all();
  lock.unlock();
  call_all(waiting);
  threads_.clear();
}

bool Watches::put(const std::string& name, PlanChange change) {
  store_.require_folder("watch a dataset");
  check_sources(resolve_(change.request));
  const std::lock_guard writing(write_mutex_);
  std::unique_lock lock(mutex_);
  const bool is_new = !entries_.contains(name);
  if (is_new && entries_.size() >= max_watches)
    throw Error(Failure::usage, fmt::format("the server has {} watches, which is its limit", with_commas(max_watches)));
  Watch watch = is_new ? Watch{name} : entries_[name].watch;
  lock.unlock();

  WatchPlan& plan = watch.plan;
  plan = {std::move(change.request), change.interval.value_or(plan.interval), change.gates.value_or(plan.gates),
          change.baseline ? change.baseline_label : plan.baseline};
  if (const auto baseline = change.baseline ? change.baseline : watch_store_.data_of(name).baseline)
    Baseline(*baseline).check(plan.gates);
  watch.strikes = 0;
  watch_store_.save(watch, {.baseline = std::move(change.baseline)});

  lock.lock();
  Entry& entry = entries_[name];
  entry.watch = std::move(watch);
  entry.stop.request_stop();
  entry.due = Clock::now();
  changed_.notify_all();
  return is_new;
}

void Watches::remove(const std::string& name) {
  const std::lock_guard writing(write_mutex_);
  find(name);
  watch_store_.remove(name);
  std::unique_lock lock(mutex_);
  Entry entry = std::move(entries_.extract(name).mapped());
  entry.stop.request_stop();
  lock.unlock();
  call_all(entry.waiting);
}

void Watches::check_now(const std::string& name, bool accepts, std::function<void()> on_end) {
  const std::lock_guard lock(mutex_);
  if (closed_) throw watches_closed();
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw no_such_watch(name);
  Entry& entry = found->second;
  entry.accepts = entry.accepts || accepts;
  entry.waiting.push_back(std::move(on_end));
  entry.due = Clock::now();
  changed_.notify_all();
}

Watch Watches::find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  if (closed_) throw watches_closed();
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) throw no_such_watch(name);
  return entry->second.watch;
}

std::vector<Watch> Watches::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<Watch> watches;
  watches.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) watches.push_back(entry.watch);
  return watches;
}

Watches::Entry* Watches::next_due() {
  Entry* next = nullptr;
  for (auto& [name, entry] : entries_) {
    if (!entry.is_checking && (next == nullptr || entry.due < next->due)) next = &entry;
  }
  return next;
}

void Watches::work() {
  for (std::unique_lock lock(mutex_); !closed_;) {
    Entry* const next = next_due();
    if (next == nullptr || next->due > Clock::now()) {
      next == nullptr ? changed_.wait(lock) : void(changed_.wait_until(lock, Clock::time_point(next->due)));
      continue;
    }
    next->is_checking = true;
    next->due = Clock::time_point::max();
    const std::stop_source stop = next->stop = {};
    const Turn turn{next->watch, std::exchange(next->accepts, false), stop.get_token()};
    Callbacks waiting = std::exchange(next->waiting, {});
    lock.unlock();
    take_turn(turn);

    lock.lock();
    const auto found = entries_.find(turn.watch.name);
    if (found != entries_.end() && found->second.stop == stop && !closed_) {
      Entry& entry = found->second;
      entry.is_checking = false;
      entry.due = std::min(entry.due, Clock::now() + time_to_next_check(entry.watch));
      if (stop.stop_requested()) {  // The watch has changed, and those who wait get its next check.
        entry.accepts = entry.accepts || turn.accepts;
        std::ranges::move(std::exchange(waiting, {}), std::back_inserter(entry.waiting));
      }
      changed_.notify_all();
    }
    lock.unlock();
    call_all(waiting);
    lock.lock();
  }
}

void Watches::take_turn(const Turn& turn) {
  Watch watch = turn.watch;
  watch.strikes = 0;
  try {
    WatchData changes;
    Watch checked = watch;
    check(turn, checked, changes);
    return record(turn, checked, changes);
  } catch (const Error& error) {
    watch.error = error;
  } catch (const std::bad_alloc&) {
    watch.error = out_of_memory();
  } catch (const std::exception& exception) {  // Its words may hold the server's own paths.
    warn_(fmt::format("the check of {} failed: {}", watch.name, printable(exception.what())));
    watch.error.emplace(Failure::internal, "internal server error during this check");
  }
  watch.checked_ms = now_ms();
  try {
    record(turn, watch);
  } catch (const StoreError& error) {
    warn_(error.what());
  }
}

void Watches::check(const Turn& turn, Watch& watch, WatchData& changes) {
  const Ending ending = scan(turn);
  if (ending.error) throw Error(*ending.error);
  // First, since a change that cannot be compared is a change too.
  watch.version = saved_.save({watch.name}, ending.document).version.place.version;
  WatchData data = watch_store_.data_of(watch.name);
  if (!data.baseline) {
    data.baseline = changes.baseline = ending.document;
    watch.plan.baseline = VersionName{watch.name, watch.version}.text();
  }
  const Document document = read_document(ending.document, "the result");
  const auto pairs = Baseline(*data.baseline).pair_with(document);
  watch.damaged = document.failed;
  watch.whole = Verdict::of(judge_whole(pairs, watch.plan.gates));
  if (!data.seen)
    data.seen = changes.seen = first_known_images(*ending.manifest, resolve_(watch.plan.request).sources, pairs);
  NewFiles new_files = judge_new_files(*ending.manifest, *data.seen, pairs, watch.plan.gates, turn.accepts);
  const bool is_changed = new_files.seen != data.seen;
  // While nothing happens, the last files that passed stay in view.
  if (is_changed || !new_files.verdict.json.empty() || watch.new_files.is_open) watch.new_files = new_files.verdict;
  if (is_changed) changes.seen = std::move(new_files.seen);
  watch.error.reset();
  watch.checked_ms = watch.succeeded_ms = now_ms();
}

Ending Watches::scan(const Turn& turn) {
  {
    const std::lock_guard writing(write_mutex_);
    Watch started = turn.watch;
    ++started.strikes;  // The end of the check takes it back.
    if (!turn.stop.stop_requested()) watch_store_.save(started);
  }
  struct Outcome {
    std::mutex mutex;
    std::condition_variable_any ended;
    std::optional<Ending> ending;
  };
  const auto outcome = std::make_shared<Outcome>();
  ScanRequest request = resolve_(turn.watch.plan.request);
  request.options.manifest = true;
  if (turn.watch.plan.gates.max_wasserstein) request.options.histogram = true;
  queue_.add(std::move(request), {turn.stop, [outcome](const Ending& ending) {
                                    const std::lock_guard lock(outcome->mutex);
                                    outcome->ending = ending;
                                    outcome->ended.notify_all();
                                  }});
  std::unique_lock lock(outcome->mutex);
  if (!outcome->ended.wait(lock, turn.stop, [&] { return outcome->ending.has_value(); })) throw watches_closed();
  return std::move(outcome->ending).value();
}

void Watches::record(const Turn& turn, const Watch& watch, const WatchData& changes) {
  const std::lock_guard writing(write_mutex_);
  std::unique_lock lock(mutex_);
  const auto entry = entries_.find(watch.name);
  if (entry == entries_.end()) return;
  // A check that was stopped leaves the watch as it was, and so takes its strike back.
  const bool is_kept = !turn.stop.stop_requested();
  if (is_kept) entry->second.watch = watch;
  const Watch current = entry->second.watch;
  lock.unlock();
  is_kept ? watch_store_.save(current, changes) : watch_store_.save(current);
}

}  // namespace pixstat::inline watches
