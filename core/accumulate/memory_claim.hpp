#pragma once

#include <cstdint>

namespace pixstat::inline accumulate {

/// Keeps many workers from each holding a giant image at once. Past the process's budget, only one image at a time may
/// go on. That one never waits again, so there is no deadlock.
class MemoryClaim {
 public:
  MemoryClaim() = default;
  MemoryClaim(const MemoryClaim&) = delete;
  MemoryClaim& operator=(const MemoryClaim&) = delete;
  ~MemoryClaim();

  /// May wait. Small amounts are free.
  void add(uint64_t bytes);
  /// The same, but throws BadImage past a decoder's limit.
  void add_for_decoding(uint64_t bytes);

 private:
  uint64_t bytes_ = 0;
  bool overdrawn_ = false;
};

}  // namespace pixstat::inline accumulate
