#include "core/base/memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <utility>

#include "core/base/cgroups.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {
namespace {

/// The reserve is never touched, so it takes only address space.
constexpr size_t unwinding_bytes = size_t{16} << 20;
/// Smaller results never read the limits.
constexpr uint64_t unchecked_bytes = uint64_t{32} << 20;

std::atomic<void*> unwinding_reserve = nullptr;
std::atomic<uint64_t> result_bytes = 0;

uint64_t own_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(resource, &limit);
  return limit.rlim_cur;
}

std::string megabytes(uint64_t bytes) {
  return with_commas(bytes / 1'000'000) + " MB";
}

}  // namespace

uint64_t usable_memory() {
  static const uint64_t usable = [] {
    auto least = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
    least = std::min({least, own_limit(RLIMIT_AS), own_limit(RLIMIT_DATA)});
    for (const Cgroup& group : cgroups_of("memory")) {
      uint64_t limit = 0;
      if (std::ifstream(group.folder + (group.is_version_2 ? "/memory.max" : "/memory.limit_in_bytes")) >> limit)
        least = std::min(least, limit);
    }
    return least;
  }();
  return usable;
}

uint64_t threads_that_fit() {
  // A thread keeps its stack and its buffers, and malloc reserves another 64 MiB of addresses for it.
  return std::max<uint64_t>(std::min(own_limit(RLIMIT_AS) / (192 << 20), own_limit(RLIMIT_DATA) / (64 << 20)), 1);
}

Error out_of_memory() {
  return {Failure::data, fmt::format("there is not enough memory, with a limit of {}; use fewer threads, fewer groups "
                                     "or fewer options such as audit and histogram, or scan in shards",
                                     megabytes(usable_memory()))};
}

void keep_memory_for_unwinding() {
  if (unwinding_reserve == nullptr) std::free(unwinding_reserve.exchange(std::malloc(unwinding_bytes)));
  std::set_new_handler([] {
    void* const reserve = std::uncaught_exceptions() > 0 ? unwinding_reserve.exchange(nullptr) : nullptr;
    if (reserve == nullptr) throw std::bad_alloc();
    std::free(reserve);
  });
}

ResultMemory::~ResultMemory() {
  result_bytes -= bytes_;
}

void ResultMemory::resize(uint64_t bytes, std::string_view what, std::string_view advice) {
  const uint64_t before = std::exchange(bytes_, bytes);
  const uint64_t all = result_bytes += bytes - before;
  // The other half is for images, threads and libraries. A small result is not what a large one's excess should end.
  if (bytes <= std::max(before, unchecked_bytes) || all <= usable_memory() / 2) return;
  const bool has_company = all - bytes > unchecked_bytes;
  throw Error(
      Failure::data,
      fmt::format("{} need more than {} of memory{}, but results may use only half of the {} available; {}", what,
                  megabytes(bytes),
                  has_company ? fmt::format(" in addition to {} for other results", megabytes(all - bytes)) : "",
                  megabytes(usable_memory()), advice));
}

}  // namespace pixstat::inline base
