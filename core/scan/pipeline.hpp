#pragma once

#include "core/dataset/container.hpp"
#include "core/scan/outcome.hpp"
#include "core/scan/pass.hpp"

namespace pixstat::inline scanning {

/// Takes what comes of a feed's items.
struct Merger {
  /// Gets the outcomes one at a time, in the feed's order. Errors of the feed and of the workers come as outcomes too.
  /// What it throws ends the run.
  std::function<void(const Item&, const Outcome&)> merge;
  /// Whether `merge` would do no more than record this image or skipped file. Workers record such items themselves, and
  /// `merge` gets the tally of many, as if they were a container. Any thread may call it.
  std::function<bool(const Item&, const Outcome&)> only_records = [](const Item&, const Outcome&) { return true; };
};

/// Examines a feed's items side by side. No stage throws or cancels, since oneTBB 2021.8 then leaks the batches in
/// flight: errors travel with their jobs.
class Pipeline {
 public:
  struct Job {
    Item item;
    Outcome outcome;
  };

  struct Batch {
    std::vector<Job> jobs;
    /// Each with the number of jobs that come before it.
    std::vector<std::pair<size_t, Run<Item>>> runs;
    size_t bytes = 0;
    bool begins_group = false;
    bool ends_group = false;
    bool is_examined = false;
    /// The tally of the jobs that came after the last of `jobs`. May be null.
    std::unique_ptr<DatasetTally> folded;
  };

  /// `container` is the one that the feed reads, or null.
  Pipeline(Feed& feed, const Container* container, Pass& pass, HeldHistograms& histograms, Merger merger)
      : feed_(feed), container_(container), pass_(pass), histograms_(histograms), merger_(std::move(merger)) {}

  /// Runs the three stages in the current arena.
  void run();

  /// Serial. Null at the end.
  std::unique_ptr<Batch> fill();
  /// Parallel.
  void examine_all(Batch& batch);
  /// Serial, and in order.
  void merge_all(Batch& batch);

 private:
  size_t take_more(Batch& batch, size_t wanted);
  void make_runs(Batch& batch) const;
  void read_ahead(const Batch& batch) const;
  Outcome examine_member(Item& item);
  void fold(Batch& batch) const;
  Working::Task listing_task() const;

  Feed& feed_;
  const Container* container_;
  Pass& pass_;
  HeldHistograms& histograms_;
  Merger merger_;
  ProbeGate gate_;

  uint64_t fed_ = 0;
  /// The number of items after which the current group is complete.
  uint64_t group_end_ = 0;
  bool fed_all_ = false;
  /// What the earlier batches of a group have folded. May be null.
  std::unique_ptr<DatasetTally> folded_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
};

}  // namespace pixstat::inline scanning
