#include "client/local_scan.hpp"

#include "client/progress_bar.hpp"
#include "core/cache/cache.hpp"

namespace pixstat::inline client {

Document scan_locally(ScanRequest request, bool is_quiet) {
  std::optional<Cache> cache;
  if (!request.options.cache.empty()) {
    request.cache = &cache.emplace(request.options.cache, [&](const std::string& warning) {
      if (!is_quiet) front_end().warn({"cache", warning});
    });
  }
  if (is_quiet || !front_end().shows_progress()) return scan(request);
  Progress progress;
  const ProgressBar bar(request, progress);
  return scan(request, {}, &progress);
}

}  // namespace pixstat::inline client
