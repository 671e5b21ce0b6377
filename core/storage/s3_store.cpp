#include "core/storage/s3_store.hpp"

#include <algorithm>

#include "core/base/working.hpp"

namespace pixstat {
namespace {

constexpr uint64_t range_bytes = uint64_t{4} << 20;
constexpr size_t max_ranges_ahead = 6;

class ObjectStream : public Stream {
 public:
  ObjectStream(S3Store& store, S3Object object, std::function<void(uint64_t)> on_read)
      : store_(store), object_(std::move(object)), on_read_(std::move(on_read)) {}

  std::optional<uint64_t> seekable_size() const override { return object_.size; }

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

  /// The longer it is read in order, the further it asks ahead: a zip's reader begins by jumping about.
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

S3Store::S3Store(size_t connections, const std::stop_token& stop)
    : connections_(connections), pass_on_(stop, [this] { stop_.request_stop(); }) {}

template <class Work>
auto S3Store::start(Work work) {
  using Result = std::invoke_result_t<Work, S3Client&>;
  const auto task = std::make_shared<std::packaged_task<Result(std::optional<S3Client>&)>>(
      [this, work = std::move(work)](std::optional<S3Client>& client) {
        if (stop_.stop_requested()) throw cancelled();
        return work(client ? *client : client.emplace(settings_, stop_.get_token()));
      });
  std::future<Result> result = task->get_future();
  const std::lock_guard lock(mutex_);
  waiting_.emplace_back([task](std::optional<S3Client>& client) { (*task)(client); });
  if (waiting_.size() > idle_ && threads_.size() < connections_) {
    threads_.emplace_back([this](const std::stop_token& stop) { this->work(stop); });
  }
  added_.notify_one();
  return result;
}

void S3Store::work(const std::stop_token& stop) {
  std::optional<S3Client> client;
  for (;;) {
    std::unique_lock lock(mutex_);
    ++idle_;
    if (!added_.wait(lock, stop, [this] { return !waiting_.empty(); })) return;
    --idle_;
    const Task task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task(client);
  }
}

std::future<S3Page> S3Store::list(S3Listing listing) {
  return start([listing = std::move(listing)](S3Client& client) { return client.list(listing); });
}

std::future<Buffer> S3Store::read(S3Object object, uint64_t first, uint64_t count) {
  return start([=, object = std::move(object)](S3Client& client) { return client.read(object, first, count); });
}

std::unique_ptr<Stream> S3Store::open(const S3Object& object, std::function<void(uint64_t)> on_read) {
  return std::make_unique<ObjectStream>(*this, object, std::move(on_read));
}

template <class Result>
Result S3Store::await(std::future<Result> result) {
  const Waiting waiting;
  return result.get();
}

template S3Page S3Store::await(std::future<S3Page>);
template Buffer S3Store::await(std::future<Buffer>);

}  // namespace pixstat
