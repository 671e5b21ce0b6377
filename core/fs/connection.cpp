#include "core/fs/connection.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <fmt/format.h>
#include <tbb/concurrent_queue.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/sleep.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline fs {
namespace {

constexpr int max_tries = 10;
constexpr std::chrono::milliseconds first_pause(50);
constexpr std::chrono::seconds max_pause(4);
constexpr std::chrono::seconds max_throttled_pause(20);
constexpr std::chrono::minutes max_throttled_wait(10);
constexpr std::chrono::seconds idle_timeout(20);

}  // namespace

void throw_if_temporary(const HttpResponse& response, const std::string& answer) {
  const long status = response.status;
  if (status == 429 || (status == 503 && response.retry_after.count() > 0))
    throw Throttled(answer, response.retry_after);
  if (status == 408 || (status >= 500 && status != 501)) throw HttpError(answer);
}

HttpResponse Connection::send(HttpRequest request) {
  request.idle_timeout = idle_timeout;
  request.poll = [this] {
    if (stop_.stop_requested()) throw cancelled();
  };
  if (!http_) http_.emplace();
  return http_->send(request);
}

void Connection::retry(const Errand& errand, const std::function<void()>& attempt,
                       const std::function<bool()>& progress) {
  int failures = 0;
  int throttles = 0;
  std::chrono::milliseconds waited{};
  for (std::chrono::milliseconds pause{}; sleep_unless_stopped(pause, stop_);) {
    try {
      return attempt();
    } catch (const Throttled& error) {
      pause = error.wait + backoff(++throttles, first_pause, max_throttled_pause);
      if ((waited += pause) > max_throttled_wait) {
        throw Error(Failure::data,
                    fmt::format("cannot read {}: {}, and is throttling requests for more than {} minutes; "
                                "try again later, or with fewer threads or shards",
                                printable(errand.label), error.what(), max_throttled_wait.count()));
      }
    } catch (const UntrustedServer& error) {
      throw Error(Failure::data,
                  fmt::format("cannot read {}: {}; {}", printable(errand.label), error.what(), errand.trust_advice));
    } catch (const HttpError& error) {
      if (progress && progress()) failures = 0;
      if (++failures == max_tries) {
        throw Error(Failure::data,
                    fmt::format("cannot read {} after {} tries: {}", printable(errand.label), failures, error.what()));
      }
      pause = backoff(failures, first_pause, max_pause);
    }
  }
  throw cancelled();
}

Buffer Connection::collect(const Errand& errand, uint64_t count,
                           const std::function<void(uint64_t, const Take&)>& attempt) {
  Buffer bytes(count);
  size_t done = 0;
  size_t done_before = 0;
  const Take take = [&](Bytes piece) {
    if (piece.size() > count - done) throw std::logic_error("a response was taken past its range");
    std::copy(piece.begin(), piece.end(), bytes.data() + done);
    done += piece.size();
  };
  const auto resume = [&] {
    if (done < count) attempt(done_before = done, take);
    if (done == count) return;
    done = done_before;
    throw HttpError("the server sent too few bytes");
  };
  retry(errand, resume, [&] { return done > done_before; });
  return bytes;
}

struct ConnectionPool::Threads {
  explicit Threads(size_t size) : pool(size) {}

  /// Shared between the threads, so that a new connection is opened only when all others are busy.
  tbb::concurrent_queue<std::unique_ptr<Connection>> idle;
  boost::asio::thread_pool pool;
};

ConnectionPool::ConnectionPool(size_t size, const std::stop_token& stop)
    : forward_stop_(stop, [this] { stop_.request_stop(); }), threads_(std::make_unique<Threads>(size)) {}

ConnectionPool::~ConnectionPool() {
  stop_.request_stop();
  threads_->pool.join();
}

void ConnectionPool::post(std::function<void(Connection&)> work) {
  boost::asio::post(threads_->pool, [this, work = std::move(work)] {
    std::unique_ptr<Connection> connection;
    if (!threads_->idle.try_pop(connection)) connection = std::make_unique<Connection>(stop_token());
    work(*connection);
    threads_->idle.push(std::move(connection));
  });
}

}  // namespace pixstat::inline fs
