#include "core/accumulate/memory_claim.hpp"

#include <condition_variable>
#include <mutex>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/working.hpp"

namespace pixstat::inline accumulate {
namespace {

constexpr uint64_t free_bytes = uint64_t{32} << 20;
constexpr uint64_t budget_bytes = uint64_t{2} << 30;

struct Budget {
  std::mutex mutex;
  std::condition_variable freed;
  uint64_t claimed_bytes = 0;
  bool overdrawn = false;
} budget;

}  // namespace

MemoryClaim::~MemoryClaim() {
  if (bytes_ == 0) return;
  const std::lock_guard lock(budget.mutex);
  budget.claimed_bytes -= bytes_;
  if (overdrawn_) budget.overdrawn = false;
  budget.freed.notify_all();
}

void MemoryClaim::add_for_decoding(uint64_t bytes) {
  if (bytes > limits::decoder_bytes) throw too_many_bytes("decoding an image", limits::decoder_bytes);
  add(bytes);
}

void MemoryClaim::add(uint64_t bytes) {
  if (bytes <= free_bytes) return;
  const Waiting waiting;
  std::unique_lock lock(budget.mutex);
  const auto fits = [&] { return overdrawn_ || budget.claimed_bytes + bytes <= budget_bytes; };
  budget.freed.wait(lock, [&] { return fits() || !budget.overdrawn; });
  if (!fits()) overdrawn_ = budget.overdrawn = true;
  budget.claimed_bytes += bytes;
  bytes_ += bytes;
}

}  // namespace pixstat::inline accumulate
