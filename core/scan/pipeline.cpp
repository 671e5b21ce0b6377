// feed --batches--> make, examine and fold --> merge
// serial            parallel                   serial, in order
//
// Items are folded into one tally in groups, whose sizes depend only on how many items came before. So neither threads
// nor memory change the order of the sums. A batch is a whole group unless that would hold too many bytes.
//
// A container is one item, whose worker runs a pipeline of this same kind on its members. So several archives are
// decompressed side by side, and a single one is still decoded by every core.
#include "core/scan/pipeline.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <numeric>

#include "core/scan/examine.hpp"

namespace pixstat::inline scanning {
namespace {

/// Groups grow, so that a few hundred images keep several workers busy, and millions need few merges.
constexpr uint64_t min_group_items = 32;
constexpr uint64_t max_group_items = 1024;
/// An image's comoments may take megabytes, and wait with their batch.
constexpr uint64_t covariance_batch_items = 8;
constexpr size_t batch_bytes = size_t{1} << 20;
constexpr size_t batches_per_thread = 4;
constexpr size_t max_bytes_in_flight = size_t{512} << 20;
/// A server takes several uploads at once, and they come no faster than its network.
constexpr size_t max_uploaded_bytes_in_flight = size_t{48} << 20;

Pipeline::Job current_error() {
  return {.outcome = {std::current_exception()}};
}

bool is_routine(const Outcome& outcome) {
  return !outcome.doubt && (std::holds_alternative<UnitStats>(outcome.result) ||
                            std::holds_alternative<Unsampled>(outcome.result) || outcome.unread<Skipped>() != nullptr);
}

}  // namespace

void Pipeline::run() {
  using Token = std::unique_ptr<Batch>;
  const auto fill_stage = [&](tbb::flow_control& flow) {
    Token batch = fill();
    if (!batch) flow.stop();
    return batch;
  };
  const auto examine_stage = [&](Token batch) {
    examine_all(*batch);
    return batch;
  };
  const auto merge_stage = [&](Token batch) { merge_all(*batch); };
  tbb::parallel_pipeline(batches_per_thread * static_cast<size_t>(tbb::this_task_arena::max_concurrency()),
                         tbb::make_filter<void, Token>(tbb::filter_mode::serial_in_order, fill_stage) &
                             tbb::make_filter<Token, Token>(tbb::filter_mode::parallel, examine_stage) &
                             tbb::make_filter<Token, void>(tbb::filter_mode::serial_in_order, merge_stage));
  if (error_) std::rethrow_exception(error_);
}

Working::Task Pipeline::listing_task() const {
  return pass_.task(container_ != nullptr ? std::string_view(container_->item().id.path) : "");
}

std::unique_ptr<Pipeline::Batch> Pipeline::fill() {
  if (fed_all_ || failed_) return nullptr;
  auto batch = std::make_unique<Batch>();
  batch->begins_group = fed_ >= group_end_;
  if (batch->begins_group) group_end_ = fed_ + std::clamp(fed_ / 8, min_group_items, max_group_items);
  const uint64_t end =
      pass_.count_options.covariance ? std::min(group_end_, fed_ + covariance_batch_items) : group_end_;
  try {
    const Working working(listing_task());
    pass_.poll();
    while (!fed_all_ && fed_ < end && batch->bytes < batch_bytes) fed_ += take_more(*batch, end - fed_);
  } catch (...) {
    batch->jobs.push_back(current_error());
    fed_all_ = true;
  }
  batch->ends_group = fed_all_ || fed_ >= group_end_;
  // With too much in memory, nothing more is read until this batch is done.
  const size_t max_bytes = pass_.request.is_upload() ? max_uploaded_bytes_in_flight : max_bytes_in_flight;
  if ((pass_.bytes_in_flight += batch->bytes) > max_bytes && batch->bytes > 0) examine_all(*batch);
  return batch;
}

/// Returns how many items it has added.
size_t Pipeline::take_more(Batch& batch, size_t wanted) {
  forget_failed_allocations();
  if (std::optional<Run<Item>> run = feed_.next_run(wanted))
    return batch.runs.emplace_back(batch.jobs.size(), std::move(*run)).second.size;
  std::optional<Item> item = feed_.next();
  fed_all_ = !item;
  if (!item) return 0;
  if (std::get_if<Failed>(std::get_if<Unread>(&item->content)) != nullptr) throw_if_allocation_failed();
  batch.bytes += item->held_bytes();
  batch.jobs.push_back({std::move(*item)});
  return 1;
}

/// Puts the jobs of the runs in their places.
void Pipeline::make_runs(Batch& batch) const {
  if (batch.runs.empty()) return;
  std::vector<std::vector<Item>> made(batch.runs.size());
  std::vector<std::exception_ptr> errors(made.size());
  tbb::parallel_for(size_t{0}, made.size(), [&](size_t i) {
    try {
      const Working working(listing_task());
      pass_.poll();
      forget_failed_allocations();
      made[i] = batch.runs[i].second.make();
    } catch (...) {
      errors[i] = std::current_exception();
    }
  });
  std::vector<Job> single = std::exchange(batch.jobs, {});
  batch.jobs.reserve(std::accumulate(made.begin(), made.end(), single.size(),
                                     [](size_t sum, const auto& items) { return sum + items.size(); }));
  for (size_t i = 0, run = 0; i <= single.size(); ++i) {
    for (; run < made.size() && batch.runs[run].first == i; ++run) {
      for (Item& item : made[run]) batch.jobs.push_back({std::move(item)});
      if (errors[run]) batch.jobs.push_back({.outcome = {errors[run]}});
    }
    if (i < single.size()) batch.jobs.push_back(std::move(single[i]));
  }
  batch.runs.clear();
}

/// Idle workers take jobs from others' batches, so a batch of large files holds nobody up.
void Pipeline::examine_all(Batch& batch) {
  if (std::exchange(batch.is_examined, true)) return;
  const auto examine_one = [&](size_t index) {
    Job& job = batch.jobs[index];
    try {
      if (!std::holds_alternative<std::exception_ptr>(job.outcome.result)) job.outcome = examine_member(job.item);
      if (pass_.count_options.histograms && (container_ == nullptr || !container_->is_undecided(job.item.id)))
        histograms_.take_from(job.outcome);
    } catch (...) {
      job.outcome = {std::current_exception()};
    }
  };
  try {
    make_runs(batch);
    read_ahead(batch);
    tbb::parallel_for(size_t{0}, batch.jobs.size(), examine_one, tbb::simple_partitioner());
    if (batch.begins_group) fold(batch);
  } catch (...) {
    batch.jobs.clear();
    batch.jobs.push_back(current_error());
  }
  pass_.bytes_in_flight -= batch.bytes;
}

/// The worker that inflates a member is the one to find damage in it.
Outcome Pipeline::examine_member(Item& item) try {
  // What the cache keeps of a container must not depend on the other files.
  return examine(item, pass_, container_ != nullptr && pass_.cache.is_on() ? gate_ : pass_.gate);
} catch (const BrokenContainer& damage) {
  if (container_ == nullptr) throw;
  throw container_->broken(container_->item().id.path, damage);
}

void Pipeline::read_ahead(const Batch& batch) const {
  std::vector<StoredFile*> files;
  for (const Job& job : batch.jobs) {
    StoredFile* const file = job.item.file();
    const bool is_read = file != nullptr && job.item.claim != Claim::container && !job.item.unsampled;
    if (is_read && file->location() != nullptr) files.push_back(file);
  }
  pass_.read_ahead.start(files, pass_.reads_files);
}

/// Leaves only the jobs that the merger must see, each after the tally of those that came before it.
void Pipeline::fold(Batch& batch) const {
  std::vector<Job> left;
  const auto close_tally = [&] {
    if (batch.folded) left.push_back({.outcome = {std::move(batch.folded)}});
  };
  for (Job& job : batch.jobs) {
    if (!is_routine(job.outcome) || !merger_.only_records(job.item, job.outcome)) {
      close_tally();
      left.push_back(std::move(job));
      continue;
    }
    try {
      if (!batch.folded) batch.folded = std::make_unique<DatasetTally>();
      record(job.item, job.outcome, pass_.tally_options, *batch.folded);
    } catch (const Error&) {
      close_tally();
      left.push_back(current_error());
    }
  }
  if (batch.ends_group) close_tally();
  batch.jobs = std::move(left);
}

void Pipeline::merge_all(Batch& batch) {
  if (error_) return;
  try {
    if (!batch.begins_group) {
      batch.folded = std::move(folded_);
      fold(batch);
    }
    folded_ = std::move(batch.folded);
    for (const Job& job : batch.jobs) merger_.merge(job.item, job.outcome);
  } catch (...) {
    error_ = std::current_exception();
    failed_ = true;
  }
}

}  // namespace pixstat::inline scanning
