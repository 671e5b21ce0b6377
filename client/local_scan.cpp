#include "client/local_scan.hpp"

#include "client/progress_bar.hpp"
#include "client/terminal.hpp"
#include "core/cache/cache.hpp"

namespace pixstat::inline client {

Document scan_locally(ScanRequest request, bool is_quiet) {
  std::optional<Cache> cache;
  if (!request.options.cache.empty()) {
    request.cache = &cache.emplace(request.options.cache, [&](const std::string& warning) {
      show_status("");
      if (!is_quiet) print_warnings({warning});
    });
  }
  // The Python package sets the variable, and shows the line itself.
  if (is_quiet || (!is_watched() && std::getenv("PIXSTAT_PROGRESS") == nullptr)) return scan(request);
  Progress progress;
  const ProgressBar bar(request, progress);
  return scan(request, {}, &progress);
}

}  // namespace pixstat::inline client
