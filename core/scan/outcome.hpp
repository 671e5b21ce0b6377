#pragma once

#include <exception>
#include <mutex>

#include "core/base/memory.hpp"
#include "core/dataset/item.hpp"
#include "core/document/tally.hpp"

namespace pixstat::inline scanning {

/// An image that a Sampler did not take.
struct Unsampled {};

/// What came of one item.
struct Outcome {
  /// A container's is the tally of all that is in it; an exception ends the scan.
  std::variant<Unread, UnitStats, Unsampled, Description, std::unique_ptr<DatasetTally>, std::exception_ptr> result;
  SeriesPlace place;
  /// Of its mask, if it was looked up for the cache.
  std::optional<std::string> mask_version;
  /// Set if the result is of only one of the file's likely readings.
  std::unique_ptr<AmbiguousInput> doubt;

  template <class T>
  const T* unread() const {
    return std::get_if<T>(std::get_if<Unread>(&result));
  }
};

/// Throws for an exception.
void record(const Item& item, const Outcome& outcome, const TallyOptions& options, DatasetTally& tally);

/// Histograms are large and their order does not matter, so they do not wait in the pipeline with the other sums.
class HeldHistograms {
 public:
  /// Any thread may call it. Throws Error past the budget for results.
  void take_from(Outcome& outcome);
  /// The outcomes must have been recorded there.
  void add_to(DatasetTally& tally) const;

 private:
  struct Held {
    std::map<Kind, OptionalStats> kinds;

    void merge(const Held& other);
    uint64_t bins() const;
  };

  void take(const SeriesKey& key, Kind kind, KindTotals& totals);

  std::mutex mutex_;
  BySeries<Held> held_;
  uint64_t bins_ = 0;
  ResultMemory memory_;
};

}  // namespace pixstat::inline scanning
