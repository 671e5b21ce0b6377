#include "core/dataset/prefetch.hpp"

#include <deque>

#include "core/formats/format.hpp"

namespace pixstat::inline dataset {
namespace {

/// A larger image is read by its worker, in ranges.
constexpr uint64_t max_fetched_bytes = uint64_t{16} << 20;
constexpr uint64_t max_bytes_ahead = uint64_t{128} << 20;
/// So that one slow object does not leave the other connections idle.
constexpr size_t items_ahead_per_connection = 4;

class Prefetcher final : public Feed {
 public:
  Prefetcher(std::unique_ptr<Feed> feed, size_t connections, std::function<bool(const Item&)> is_known)
      : feed_(std::move(feed)), max_items_(items_ahead_per_connection * connections), is_known_(std::move(is_known)) {}

  std::optional<Item> next() override {
    while (feed_ && ahead_.size() < max_items_ && bytes_ahead_ < max_bytes_ahead) {
      std::optional<Item> item = feed_->next();
      item ? start(std::move(*item)) : feed_.reset();
    }
    if (ahead_.empty()) return std::nullopt;

    Item item = std::move(ahead_.front());
    ahead_.pop_front();
    if (item.file() != nullptr) item.file()->await_prefetch();
    bytes_ahead_ -= item.held_bytes();
    return item;
  }

 private:
  void start(Item item) {
    const bool is_read = item.claim == Claim::nothing || (item.claim == Claim::image && !item.unsampled);
    if (item.file() != nullptr && is_read && !is_known_(item))
      bytes_ahead_ += item.file()->prefetch(item.claim == Claim::image ? max_fetched_bytes : 0, sniff_bytes);
    ahead_.push_back(std::move(item));
  }

  std::unique_ptr<Feed> feed_;
  size_t max_items_;
  std::function<bool(const Item&)> is_known_;
  std::deque<Item> ahead_;
  uint64_t bytes_ahead_ = 0;
};

}  // namespace

std::unique_ptr<Feed> prefetched(std::unique_ptr<Feed> feed, size_t connections,
                                 std::function<bool(const Item&)> is_known) {
  return std::make_unique<Prefetcher>(std::move(feed), connections, std::move(is_known));
}

}  // namespace pixstat::inline dataset
