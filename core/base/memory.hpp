#pragma once

#include <cstdint>

#include "pixstat/error.hpp"

namespace pixstat::inline base {

/// The least of the machine's memory, the cgroup's limit and the process's own limits.
uint64_t usable_memory();

/// How many threads leave room for images under the process's own limits. oneTBB aborts if it cannot start one.
uint64_t threads_that_fit();

/// What to report for a std::bad_alloc.
Error out_of_memory();

/// Sets some memory aside for the destructors that run after a failed allocation, since those of JSON values allocate
/// and would end the process. Call it again after such a failure. It replaces the new-handler, so it is for programs.
void keep_memory_for_unwinding();

/// A share of the memory for results that grow with the dataset. All scans of the process have one budget.
class ResultMemory {
 public:
  ResultMemory() = default;
  ResultMemory(const ResultMemory&) = delete;
  ResultMemory& operator=(const ResultMemory&) = delete;
  ~ResultMemory();

  /// Throws Error past the budget. `what` is what needs the memory, and `advice` how to need less.
  void resize(uint64_t bytes, std::string_view what, std::string_view advice);

 private:
  uint64_t bytes_ = 0;
};

}  // namespace pixstat::inline base
