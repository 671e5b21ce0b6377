// Arrow allocates each page and batch anew. Without huge pages and reuse, the page faults cost more than the reading.
#include "helpers/arrow/memory.hpp"

#include <arrow/memory_pool.h>
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace pixstat {
namespace {

constexpr int64_t huge_page_bytes = 2 << 20;
/// The most that glibc allows. A row group of 100 photographs takes three smaller blocks.
constexpr int max_reused_block_bytes = 32 << 20;

class HugePagePool final : public arrow::CappedMemoryPool {
 public:
  HugePagePool() : CappedMemoryPool(arrow::system_memory_pool(), max_pool_bytes) {
    ::mallopt(M_MMAP_THRESHOLD, max_reused_block_bytes);
    ::mallopt(M_TRIM_THRESHOLD, 4 * max_reused_block_bytes);
  }

  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** block) override {
    if (size < huge_page_bytes) return CappedMemoryPool::Allocate(size, alignment, block);
    ARROW_RETURN_NOT_OK(CappedMemoryPool::Allocate(size, huge_page_bytes, block));
    ::madvise(*block, static_cast<size_t>(size), MADV_HUGEPAGE);
    return arrow::Status::OK();
  }

  /// The pool gives back each huge page that it has copied, so that the block is never in memory twice.
  arrow::Status Reallocate(int64_t old_size, int64_t size, int64_t alignment, uint8_t** block) override {
    uint8_t* moved = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(size, alignment, &moved));
    for (int64_t done = 0; done < std::min(old_size, size); done += huge_page_bytes) {
      const int64_t count = std::min({huge_page_bytes, old_size - done, size - done});
      std::copy_n(*block + done, count, moved + done);
      if (count == huge_page_bytes) ::madvise(*block + done, huge_page_bytes, MADV_DONTNEED);
    }
    Free(std::exchange(*block, moved), old_size, alignment);
    return arrow::Status::OK();
  }
};

}  // namespace

arrow::MemoryPool* memory_pool() {
  static HugePagePool pool;
  return &pool;
}

}  // namespace pixstat
