#include "core/dataset/lists/listed_members.hpp"

namespace pixstat::inline dataset {
namespace {

class ListedMembers final : public Feed {
 public:
  ListedMembers(std::unique_ptr<Feed> feed, const Item& container)
      : feed_(std::move(feed)), container_(container), missing_(container.members->begin(), container.members->end()) {}

  std::optional<Item> next() override {
    while (std::optional<Item> item = feed_ ? feed_->next() : std::nullopt) {
      const auto listed = container_.members->find(normal_path(item->path));
      if (listed == container_.members->end()) continue;
      missing_.erase(*listed);
      return item;
    }
    feed_.reset();
    if (missing_.empty()) return std::nullopt;
    return Item{std::string(missing_.extract(missing_.begin()).value()), container_.within_at,
                Rejected{ProblemKind::unreadable, "it is in the list, but not in its container"}, Claim::image};
  }

 private:
  std::unique_ptr<Feed> feed_;
  const Item& container_;
  std::set<std::string_view> missing_;
};

}  // namespace

std::unique_ptr<Feed> only_listed_members(std::unique_ptr<Feed> feed, const Item& container) {
  return container.members ? std::make_unique<ListedMembers>(std::move(feed), container) : std::move(feed);
}

}  // namespace pixstat::inline dataset
