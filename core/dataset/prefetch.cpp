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
  /// Starts a request for the item's file, and returns the most bytes that it will hold.
  using Start = std::function<uint64_t(const Item&)>;

  Prefetcher(std::unique_ptr<Feed> feed, size_t connections, Start start)
      : feed_(std::move(feed)), max_items_(items_ahead_per_connection * connections), start_(std::move(start)) {}

  std::optional<Item> next() override {
    while (!has_ended_ && ahead_.size() < max_items_ && bytes_ahead_ < max_bytes_ahead) {
      std::optional<Item> item = feed_->next();
      has_ended_ = !item;
      if (item) add(std::move(*item));
    }
    if (ahead_.empty()) return std::nullopt;

    auto [item, bytes] = std::move(ahead_.front());
    ahead_.pop_front();
    if (item.file() != nullptr) item.file()->await_prefetch();
    bytes_ahead_ -= bytes;
    return std::move(item);
  }

 private:
  void add(Item item) {
    const bool is_read = item.claim == Claim::nothing || (item.claim == Claim::image && !item.unsampled);
    const uint64_t bytes = item.held_bytes() + (item.file() != nullptr && is_read ? start_(item) : 0);
    bytes_ahead_ += bytes;
    ahead_.emplace_back(std::move(item), bytes);
  }

  std::unique_ptr<Feed> feed_;
  size_t max_items_;
  Start start_;
  bool has_ended_ = false;
  std::deque<std::pair<Item, uint64_t>> ahead_;
  uint64_t bytes_ahead_ = 0;
};

}  // namespace

std::unique_ptr<Feed> prefetched(std::unique_ptr<Feed> feed, size_t connections,
                                 std::function<bool(const Item&)> is_known) {
  return std::make_unique<Prefetcher>(std::move(feed), connections, [is_known = std::move(is_known)](const Item& item) {
    return is_known(item) ? 0 : item.file()->prefetch(item.claim == Claim::image ? max_fetched_bytes : 0, sniff_bytes);
  });
}

std::unique_ptr<Feed> with_versions(std::unique_ptr<Feed> feed, size_t connections) {
  return std::make_unique<Prefetcher>(std::move(feed), connections,
                                      [](const Item& item) { return item.file()->prefetch_version(sniff_bytes); });
}

}  // namespace pixstat::inline dataset
