#include "helpers/serve/memory_cap.hpp"

#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <utility>

#include "core/formats/helper/protocol.hpp"

namespace pixstat {
namespace {

std::atomic<uint64_t> own_cap = UINT64_MAX;

/// Returns the limit that there was.
uint64_t set_data_limit([[maybe_unused]] uint64_t bytes, [[maybe_unused]] bool only_lowers) {
  rlimit limit{};
#ifndef PIXSTAT_SANITIZED  // A sanitizer's own memory is past any cap.
  ::getrlimit(RLIMIT_DATA, &limit);
  const rlimit changed{only_lowers ? std::min<rlim_t>(limit.rlim_cur, bytes) : bytes, limit.rlim_max};
  ::setrlimit(RLIMIT_DATA, &changed);
#endif
  return limit.rlim_cur;
}

[[maybe_unused]] void* watched(void* memory, size_t bytes) {
  if (memory != nullptr || bytes == 0) return memory;
  if (bytes < own_cap) {
    report_failed_allocation();
  } else {
    errno = ERANGE;  // This would fail on any machine.
  }
  return nullptr;
}

}  // namespace

MemoryCap::MemoryCap(uint64_t bytes)
    : outer_cap_(own_cap.exchange(std::min<uint64_t>(own_cap, bytes))), outer_limit_(set_data_limit(bytes, true)) {}

MemoryCap::~MemoryCap() {
  own_cap = outer_cap_;
  set_data_limit(outer_limit_, false);
}

void report_failed_allocation() {
  const std::array<uint64_t, 2> message{static_cast<uint64_t>(protocol::Type::no_memory)};
  ::send(protocol::socket_descriptor, message.data(), sizeof message, MSG_NOSIGNAL);
}

}  // namespace pixstat

#ifndef PIXSTAT_SANITIZED  // A sanitizer has an allocator of its own.
// glibc lets a program replace these functions for all of its libraries, and exports its own under other names.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming,readability-inconsistent-*)
extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
void* __libc_realloc(void* memory, size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);

void* malloc(size_t bytes) noexcept {
  return pixstat::watched(__libc_malloc(bytes), bytes);
}

void* calloc(size_t count, size_t bytes) noexcept {
  return pixstat::watched(__libc_calloc(count, bytes), count * bytes);
}

void* realloc(void* memory, size_t bytes) noexcept {
  return pixstat::watched(__libc_realloc(memory, bytes), bytes);
}

void* memalign(size_t alignment, size_t bytes) noexcept {
  return pixstat::watched(__libc_memalign(alignment, bytes), bytes);
}

void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return memalign(alignment, bytes);
}

int posix_memalign(void** result, size_t alignment, size_t bytes) noexcept {
  void* const memory = memalign(alignment, bytes);
  if (memory == nullptr) return ENOMEM;
  *result = memory;
  return 0;
}
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming,readability-inconsistent-*)
#endif
