#include "core/scan/progress.hpp"

#include "pixstat/scan.hpp"

namespace pixstat::inline scanning {
namespace {

void add_volumes_and_clips(const KindTotals& totals, UnitCounts& counts) {
  counts.volumes += totals.volumes;
  counts.slices += totals.slices;
  counts.clips += totals.clips;
  counts.frames += totals.frames;
}

/// Calls `visit` with each counter and its part of `counts`. Most parts are 0, and all workers share the counters.
template <class Visit>
void for_counters(Progress& progress, const UnitCounts& counts, Visit visit) {
  for (const auto& [counter, count] : {std::pair(&progress.images, counts.used),
                                       {&progress.volumes, counts.volumes},
                                       {&progress.slices, counts.slices},
                                       {&progress.clips, counts.clips},
                                       {&progress.frames, counts.frames}}) {
    if (count > 0) visit(*counter, count);
  }
}

}  // namespace

UnitCounts Progress::units() const {
  return {.used = images, .volumes = volumes, .slices = slices, .clips = clips, .frames = frames};
}

void Progress::add(const UnitCounts& counts) {
  for_counters(*this, counts, [](std::atomic<uint64_t>& counter, uint64_t count) { counter += count; });
}

void Progress::take_back(const UnitCounts& counts) {
  for_counters(*this, counts, [](std::atomic<uint64_t>& counter, uint64_t count) { counter -= count; });
}

void Progress::reset() {
  images = bytes = volumes = slices = clips = frames = 0;
}

UnitCounts decoded_units(const UnitStats& unit) {
  UnitCounts counts{.used = 1};
  add_volumes_and_clips(unit.totals, counts);
  return counts;
}

UnitCounts decoded_units(const DatasetTally& tally) {
  UnitCounts counts;
  for (const auto& [key, series] : tally.series) {
    counts.used += series.evidence.decoded();
    for (const auto& [kind, totals] : series.totals.kinds) add_volumes_and_clips(totals, counts);
  }
  return counts;
}

}  // namespace pixstat::inline scanning
