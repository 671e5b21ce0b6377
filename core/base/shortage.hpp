#pragma once

#include <system_error>

#include "core/base/error.hpp"

namespace pixstat::inline base {

/// The process lacks memory or descriptors. That says nothing about a file: the work is tried again, or the scan fails.
class Shortage : public Error {
 public:
  explicit Shortage(const std::string& message) : Error(Failure::data, message) {}

  static Shortage of_memory();
};

/// For after a failed allocation. It returns if the process has all the memory that a file within the limits can need,
/// since then the file asked for too much.
void throw_if_memory_is_short();

/// The same, but only if an allocation of this thread has failed since `forget_failed_allocations`. Many libraries
/// report that as damage, so it is called before such a report is believed.
void throw_if_allocation_failed();
void forget_failed_allocations();

/// For work whose BadImage is kept or handed to another thread.
template <class Work>
auto blaming_no_file_for_shortage(Work work) try {
  forget_failed_allocations();
  return work();
} catch (const BadImage&) {
  throw_if_allocation_failed();
  throw;
}

/// Returns if a system call failed for another reason.
void throw_if_shortage(std::error_code code);

}  // namespace pixstat::inline base
