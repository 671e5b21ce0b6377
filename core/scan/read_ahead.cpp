#include "core/scan/read_ahead.hpp"

#include <fcntl.h>
#include <sys/uio.h>

#include "core/base/file.hpp"

namespace pixstat {
namespace {

/// A larger file is read in order, so the kernel's own read-ahead takes over.
constexpr off_t most_hinted_bytes = off_t{2} << 20;

bool is_cold(const File& file) {
  char byte = 0;
  const iovec into{&byte, 1};
  return ::preadv2(file.descriptor(), &into, 1, 0, RWF_NOWAIT) < 0 && errno == EAGAIN;
}

}  // namespace

void read_ahead_if_cold(const std::vector<const std::string*>& locations) try {
  if (locations.size() < 2) return;
  if (const File last = File::open(*locations.back()); !last.status().regular || !is_cold(last)) return;
  for (const std::string* const location : locations) {
    ::posix_fadvise(File::open(*location).descriptor(), 0, most_hinted_bytes, POSIX_FADV_WILLNEED);
  }
} catch (const std::system_error&) {
  return;  // The file's worker will say what is wrong with it.
}

}  // namespace pixstat
