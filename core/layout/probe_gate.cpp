#include "core/layout/probe_gate.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <mutex>

#include "core/layout/by_series.hpp"
#include "core/layout/evidence.hpp"

namespace pixstat::inline layout {

struct ProbeGate::Ranks {
  std::mutex mutex;
  BySeries<Examples<probed_images>> probed;
  /// The lowest that a thread has been refused. Any above it would be too, so most answers need no lock.
  tbb::enumerable_thread_specific<BySeries<Examples<1>>> refused;
};

ProbeGate::ProbeGate() : ranks_(std::make_unique<Ranks>()) {}
ProbeGate::~ProbeGate() = default;

bool ProbeGate::wants(const SeriesKey& key, uint64_t rank, std::string_view path) {
  Examples<1>& refused = ranks_->refused.local()[key];
  if (!refused.takes(rank, path)) return false;
  const std::lock_guard lock(ranks_->mutex);
  const bool is_wanted = ranks_->probed[key].takes(rank, path);
  if (!is_wanted) refused.offer({rank, std::string(path)});
  return is_wanted;
}

void ProbeGate::note_probed(const SeriesKey& key, uint64_t rank, std::string_view path) {
  const std::lock_guard lock(ranks_->mutex);
  ranks_->probed[key].offer({rank, std::string(path)});
}

}  // namespace pixstat::inline layout
