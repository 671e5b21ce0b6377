#include "server/api/backend.hpp"

#include <boost/asio/thread_pool.hpp>

#include "server/api/stats_request.hpp"

namespace pixstat::inline api {
namespace {

auto warning_logger(Log& log) {
  return [&log](const std::string& message) { log.write("warning: " + message); };
}

auto request_reader(const Roots& roots) {
  return [&roots](const std::string& request) { return read_json_request(request, roots).scan; };
}

}  // namespace

Backend::Backend(Roots offered, const BackendSettings& settings)
    : roots(std::move(offered)),
      cache(settings.cache, warning_logger(log)),
      queue(settings.cores, settings.max_waiting, cache, warning_logger(log)),
      store(settings.state),
      saved(store),
      jobs(store, saved, queue, ScanQueue::max_running + settings.max_waiting, request_reader(roots),
           warning_logger(log)),
      watches(store, saved, queue, request_reader(roots), warning_logger(log)),
      fast_pool(std::make_unique<boost::asio::thread_pool>(4)),
      slow_pool(std::make_unique<boost::asio::thread_pool>(2)) {}

Backend::~Backend() {
  close();
}

void Backend::resume() {
  jobs.resume();
  watches.resume();
}

void Backend::close() {
  jobs.suspend();
  watches.close();
  queue.close();
}

}  // namespace pixstat::inline api
