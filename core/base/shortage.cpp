#include "core/base/shortage.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cerrno>

#include "core/base/limits.hpp"
#include "core/base/memory.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {

Shortage Shortage::of_memory() {
  return Shortage(fmt::format("there is not enough memory, with a limit of {} MB; raise it, or use fewer threads",
                              with_commas(usable_memory() / 1'000'000)));
}

void throw_if_memory_is_short() {
  constexpr size_t ample_bytes = limits::file_bytes + limits::helper_bytes;
  // The pages are never touched, so this only asks the kernel's limits.
  void* const memory = ::mmap(nullptr, ample_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw Shortage::of_memory();  // NOLINT(performance-no-int-to-ptr): the system's macro
  ::munmap(memory, ample_bytes);
}

// malloc and mmap set errno, whichever library calls them.
void throw_if_allocation_failed() {
  if (errno == ENOMEM) throw_if_memory_is_short();
}

void forget_failed_allocations() {
  errno = 0;
}

void throw_if_shortage(std::error_code code) {
  using enum std::errc;
  if (code == not_enough_memory) throw Shortage::of_memory();
  if (code == too_many_files_open || code == too_many_files_open_in_system)
    throw Shortage("there are too many open files; raise the limit with ulimit -n");
  if (code == file_too_large)
    throw Shortage(
        "the limit on file sizes also applies to memory that is shared with helpers; raise it with ulimit -f");
  if (code == resource_unavailable_try_again) throw Shortage("the system allows no more threads or processes");
}

}  // namespace pixstat::inline base
