#include "server/api/backend.hpp"

#include "server/api/stats_request.hpp"

namespace pixstat {
namespace {

auto warner(Log& log) {
  return [&log](const std::string& message) { log.write("warning: " + message); };
}

}  // namespace

Backend::Backend(Roots offered, const BackendSettings& settings)
    : roots(std::move(offered)),
      cache(settings.cache, warner(log)),
      queue(settings.cores, settings.max_waiting, cache),
      jobs(
          settings.state, queue, ScanQueue::max_running + settings.max_waiting,
          [this](const std::string& request) { return read_json_request(request, roots).scan; }, warner(log)) {}

}  // namespace pixstat
