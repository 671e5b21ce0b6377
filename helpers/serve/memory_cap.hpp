#pragma once

#include <cstdint>

/// A helper program's memory. pixstat hears of every allocation that fails for another reason than the helper's own
/// cap, since a library may go on to crash, to call the file damaged, or to give wrong pixels.
namespace pixstat {

/// While it lives, the helper can have no more than this much memory.
class MemoryCap {
 public:
  explicit MemoryCap(uint64_t bytes);
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap();

 private:
  uint64_t outer_cap_;
  uint64_t outer_limit_ = 0;
};

/// Tells pixstat. malloc and its kin do so themselves, but mmap and the start of a thread only set errno.
void report_failed_allocation();

}  // namespace pixstat
