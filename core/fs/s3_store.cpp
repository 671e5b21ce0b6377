#include "core/fs/s3_store.hpp"

#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <tbb/concurrent_queue.h>

#include <algorithm>
#include <deque>

#include "core/base/working.hpp"

namespace pixstat::inline fs {
namespace {

constexpr uint64_t range_bytes = uint64_t{4} << 20;
constexpr size_t max_ranges_ahead = 6;

/// Fetches only what is read, in ranges side by side.
class ObjectRanges final : public ByteSource {
 public:
  ObjectRanges(S3Store& store, S3Object object, Buffer start, std::function<void(uint64_t)> on_read)
      : store_(store), object_(std::move(object)), start_(std::move(start)), on_read_(std::move(on_read)) {}

  uint64_t size() const override { return object_.size; }
  Bytes bytes() const override { return start_.size() == size() ? start_.bytes() : Bytes(); }
  bool seeks_quickly() const override { return false; }
  size_t read_at(uint64_t offset, MutableBytes into) const override {
    if (offset >= size()) return 0;
    const size_t wanted = std::min(into.size(), size() - offset);
    if (offset + wanted <= start_.size()) return start_.read_at(offset, into);
    std::deque<std::future<Buffer>> ahead;
    for (size_t asked = 0, done = 0; done < wanted; done += range_bytes) {
      for (; asked < wanted && ahead.size() < max_ranges_ahead; asked += range_bytes)
        ahead.push_back(store_.read(object_, offset + asked, std::min(range_bytes, wanted - asked)));
      const MemorySource range(S3Store::await(std::move(ahead.front())));
      ahead.pop_front();
      range.read_at(0, into.subspan(done));
      if (on_read_) on_read_(range.size());
    }
    return wanted;
  }

 private:
  S3Store& store_;
  S3Object object_;
  MemorySource start_;
  std::function<void(uint64_t)> on_read_;
};

class ObjectStream : public Stream {
 public:
  ObjectStream(S3Store& store, S3Object object, std::function<void(uint64_t)> on_read)
      : store_(store), object_(std::move(object)), on_read_(std::move(on_read)) {}

  std::optional<uint64_t> seekable_size() const override { return object_.size; }
  SharedBytes whole_file() const override { return store_.open_ranges(object_, {}, on_read_); }

 private:
  size_t fetch(uint64_t position, MutableBytes into) override {
    if (position >= object_.size) return 0;
    if (position / range_bytes != current_) move_to(position / range_bytes);
    const Bytes rest = range_.bytes().subspan(position % range_bytes);
    const size_t count = std::min(rest.size(), into.size());
    std::copy_n(rest.begin(), count, into.begin());
    on_read_(count);
    return count;
  }

  /// Prefetches more the longer reading stays sequential, because a zip reader starts with several seeks.
  void move_to(uint64_t index) {
    const bool is_next = current_ && index == *current_ + 1;
    depth_ = is_next ? std::min(2 * depth_, max_ranges_ahead) : 1;
    if (!is_next) ahead_.clear();
    current_.reset();
    for (uint64_t first = (index + ahead_.size()) * range_bytes; ahead_.size() <= depth_ && first < object_.size;
         first += range_bytes) {
      ahead_.push_back(store_.read(object_, first, std::min(range_bytes, object_.size - first)));
    }
    std::future<Buffer> next = std::move(ahead_.front());
    ahead_.pop_front();
    range_ = S3Store::await(std::move(next));
    current_ = index;
  }

  S3Store& store_;
  S3Object object_;
  std::function<void(uint64_t)> on_read_;
  std::optional<uint64_t> current_;
  Buffer range_;
  std::deque<std::future<Buffer>> ahead_;
  size_t depth_ = 1;
};

}  // namespace

struct S3Store::Pool {
  explicit Pool(size_t size) : threads(size) {}

  /// Shared between the threads, so that a new connection is opened only when all others are busy.
  tbb::concurrent_queue<std::unique_ptr<S3Client>> idle_clients;
  boost::asio::thread_pool threads;
};

S3Store::S3Store(size_t connections, const std::stop_token& stop)
    : connections_(connections),
      forward_stop_(stop, [this] { stop_.request_stop(); }),
      pool_(std::make_unique<Pool>(connections)) {}

S3Store::~S3Store() {
  stop_.request_stop();
  pool_->threads.join();
}

template <class Work>
auto S3Store::start(Work work) {
  return boost::asio::post(pool_->threads, std::packaged_task([this, work = std::move(work)] {
                             if (stop_.stop_requested()) throw cancelled();
                             std::unique_ptr<S3Client> client;
                             if (!pool_->idle_clients.try_pop(client))
                               client = std::make_unique<S3Client>(settings_, identities_, regions_, stop_.get_token());
                             auto result = work(*client);
                             pool_->idle_clients.push(std::move(client));
                             return result;
                           }));
}

std::future<S3Page> S3Store::list(S3ListRequest listing) {
  return start([listing = std::move(listing)](S3Client& client) { return client.list(listing); });
}

std::future<Buffer> S3Store::read(S3Object object, uint64_t first, uint64_t count) {
  return start([=, object = std::move(object)](S3Client& client) { return client.read(object, first, count); });
}

std::unique_ptr<Stream> S3Store::open(const S3Object& object, std::function<void(uint64_t)> on_read) {
  return std::make_unique<ObjectStream>(*this, object, std::move(on_read));
}

SharedBytes S3Store::open_ranges(const S3Object& object, Buffer start, std::function<void(uint64_t)> on_read) {
  return std::make_shared<ObjectRanges>(*this, object, std::move(start), std::move(on_read));
}

template <class Result>
Result S3Store::await(std::future<Result> result) {
  const Waiting waiting;
  return result.get();
}

template S3Page S3Store::await(std::future<S3Page>);
template Buffer S3Store::await(std::future<Buffer>);

}  // namespace pixstat::inline fs
