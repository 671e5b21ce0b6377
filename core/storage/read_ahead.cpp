#include "core/storage/read_ahead.hpp"

#include <fcntl.h>
#include <sys/uio.h>

#include <optional>

#include "core/base/file.hpp"

namespace pixstat {
namespace {

/// A larger file is read in order, so the kernel's own read-ahead takes over.
constexpr off_t max_hinted_bytes = off_t{2} << 20;

std::optional<File> open_quietly(const std::string& location, const AllowedRoots& roots) try {
  File file = File::open(location);
  roots.check(file, "");
  return file.status().regular ? std::optional(std::move(file)) : std::nullopt;
} catch (const std::runtime_error&) {
  return std::nullopt;  // The file's worker will say what is wrong with it.
}

bool is_cold(const File& file) {
  char byte = 0;
  const iovec into{&byte, 1};
  return ::preadv2(file.descriptor(), &into, 1, 0, RWF_NOWAIT) < 0 && errno == EAGAIN;
}

}  // namespace

void read_ahead_if_cold(const std::vector<const std::string*>& locations, const AllowedRoots& roots) {
  if (locations.size() < 2) return;
  if (const auto last = open_quietly(*locations.back(), roots); !last || !is_cold(*last)) return;
  for (const std::string* const location : locations) {
    if (const auto file = open_quietly(*location, roots))
      ::posix_fadvise(file->descriptor(), 0, max_hinted_bytes, POSIX_FADV_WILLNEED);
  }
}

}  // namespace pixstat
