#include "core/dataset/selection.hpp"

#include "core/base/fingerprint.hpp"
#include "core/conventions/companions.hpp"
#include "core/dataset/glob_watch.hpp"
#include "core/dataset/lists/excluded_paths.hpp"
#include "core/dataset/neighbours.hpp"
#include "core/dataset/row_facts.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/tables/table.hpp"

namespace pixstat::inline dataset {
namespace {

/// Every shard opens a container that is shared out. So many cost little, however many a dataset has.
constexpr size_t max_shared_containers = 16;

uint64_t sample_hash(const UnitId& id, uint64_t seed) {
  // Sources often have the same paths within them, which should not be drawn together.
  return hash_of_path(id.within(), seed ^ (id.source == 0 ? 0 : hash_of_path("", id.source)));
}

/// As a.nii.gz beside a.nii.
bool lies_beside_plain_copy(const Item& item) {
  if (!item.part.reach || without_compression(item.id.path) == item.id.path) return false;
  const auto neighbours = Neighbours::of(item);
  return neighbours && neighbours->has_plain_copy(std::string(name_in(item.id.path)), *item.file());
}

class SelectedFeed final : public Feed {
 public:
  SelectedFeed(std::unique_ptr<Feed> feed, const Selection& selection, UnitId top, size_t named)
      : feed_(std::move(feed)), selection_(selection), top_(std::move(top)), named_(named) {
    const Part& part = selection.part;
    // A member that a condition leaves out is not missing.
    if (!part.members || !part.expects_members || !left_to_file(selection.reading_of(top_), top_).where.empty()) return;
    for (const auto& [path, facts] : *part.members) missing_.insert(path);
  }

  std::optional<Item> next() override {
    while (std::optional<Item> item = next_of_all()) {
      if (takes(*item)) return item;
      selection_.pass_over(*item);
    }
    return std::nullopt;
  }

  std::optional<Run<Item>> next_run(size_t wanted) override {
    if (has_ended_ || !selection_.takes_all()) return std::nullopt;
    return changed_by(feed_->next_run(wanted), [this](Item& item) { takes(item); });
  }

 private:
  std::optional<Item> next_of_all() {
    if (auto item = has_ended_ ? std::nullopt : feed_->next()) return item;
    has_ended_ = true;
    if (missing_.empty()) return std::nullopt;
    UnitId id{std::string(missing_.extract(missing_.begin()).value()), top_.within_at, top_.source};
    id.facts = selection_.part.members->at(id.path);
    return Item{std::move(id), Failed{ProblemKind::unreadable, "it is in the list, but not in its container"},
                Claim::image};
  }

  bool takes(Item& item) {
    if (selection_.part.members && !is_listed(item)) return false;
    if (selection_.excluded != nullptr && selection_.excluded->has(item.id)) return false;
    const bool is_own = selection_.owns(item.id, item.piece);
    const bool is_shared = selection_.part.shard.count > 1 && is_shared_out(item);
    if (!is_own && !is_shared) return false;
    if (lies_beside_plain_copy(item)) {
      selection_.skip(item, skipped_copy());
      return is_own;
    }
    if (is_shared) item.part.shard = selection_.part.shard;
    if (selection_.sampler != nullptr && item.claim != Claim::container) draw(*selection_.sampler, item);
    return true;
  }

  /// What is said of a container concerns its members too.
  bool is_listed(Item& item) {
    if (const auto* const member = selection_.member_for(item.id)) {
      missing_.erase(member->first);
      item.id.facts = joined_facts(member->second, item.id.facts);
      return true;
    }
    if (!item.id.is_member() && !std::holds_alternative<Unread>(item.content))
      item.part = {.members = selection_.part.members, .expects_members = false};
    return selection_.lists(item.id);
  }

  /// Many containers spread over the shards as they are. Where there are few, each shard takes pieces of each.
  bool is_shared_out(Item& item) {
    const bool may_be_container =
        item.claim == Claim::nothing && item.file() != nullptr && has_shared_name(item.id.path, selection_.reading);
    if (item.claim != Claim::container && !may_be_container) return false;
    if (item.part.members || is_table_name(item.id.path)) return true;
    if (shared_ == max_shared_containers || !has_few_alike(item)) return false;
    ++shared_;
    if (may_be_container && holds_units(*item.file(), item.id.path, selection_.reading)) item.claim = Claim::container;
    return item.claim == Claim::container;
  }

  /// Whether fewer files than there are shards have its ending in its folder.
  bool has_few_alike(const Item& item) {
    const uint64_t shards = selection_.part.shard.count;
    if (item.file() == nullptr) return true;
    if (!item.folder || !item.folder->listing) return named_ < shards;
    if (item.folder != counted_folder_) {
      counted_folder_ = item.folder;
      endings_.clear();
      // All shards must decide alike, wherever the pages of their listings end.
      const Folder whole{item.folder->tree, item.folder->place};
      (item.folder->listing->is_whole() ? *item.folder : whole).any_file("", [&](std::string_view name) {
        ++endings_[std::string(extension_of(name))];
        return false;
      });
    }
    return endings_[std::string(extension_of(item.id.path))] < shards;
  }

  static void draw(const Sampler& sampler, Item& item) {
    const uint64_t hash = sample_hash(item.id, sampler.seed);
    if (!sampler.takes(item.id, hash)) item.unsampled = hash;
  }

  std::unique_ptr<Feed> feed_;
  const Selection& selection_;
  UnitId top_;
  size_t named_;
  bool has_ended_ = false;
  std::set<std::string_view> missing_;
  size_t shared_ = 0;
  SharedFolder counted_folder_;
  std::map<std::string, uint64_t> endings_;
};

}  // namespace

Selection Selection::inside(const Item& container) const {
  Selection narrowed = *this;
  narrowed.part = container.part;
  narrowed.globs = filter.is_empty() ? nullptr : std::make_shared<GlobWatch>(filter);
  return narrowed;
}

const ReadOptions& Selection::reading_of(const UnitId& file) const {
  const ReadOptions* const own = own_reading ? own_reading(file) : nullptr;
  return own != nullptr ? *own : reading;
}

bool Selection::takes_all() const {
  return filter.is_empty() && !part.members && part.shard.count == 1 && sampler == nullptr && excluded == nullptr;
}

bool Selection::wants(std::string_view path) const {
  if (filter.is_empty()) return true;
  if (globs) globs->saw(path);
  if (is_description_name(path)) return !filter.excludes(path);  // It describes whatever is included.
  return is_archive_name(path) ? enters(path) : filter.takes(path);
}

bool Selection::takes(std::string_view path) const {
  if (globs) globs->saw(path);
  return filter.takes(path);
}

bool Selection::enters(std::string_view folder) const {
  const bool may_take = filter.may_take_from(folder);
  if (globs && !may_take) globs->passed_over(folder);
  return may_take;
}

void Selection::pass_over(const Item& item) const {
  if (globs && item.claim == Claim::container && (item.id.within().empty() || is_archive_name(item.id.path)))
    globs->passed_over(item.id.within());
}

void Selection::skip(Item& item, Skipped why) const {
  pass_over(item);
  item.content = std::move(why);
  item.claim = Claim::nothing;
}

const Members::value_type* Selection::member_for(const UnitId& id) const {
  const std::string path = normal_path(id.path);
  for (std::string_view start = path; !start.empty(); start = folder_of(start)) {
    if (const auto member = part.members->find(start); member != part.members->end()) return &*member;
  }
  return nullptr;
}

bool Selection::lists(const UnitId& id) const {
  if (!part.members || id.path.empty() || member_for(id) != nullptr) return true;
  const std::string inside = normal_path(id.path + '/');
  const auto below = part.members->lower_bound(inside);
  return below != part.members->end() && below->first.starts_with(inside);
}

bool Selection::owns(const UnitId& id, std::optional<uint64_t> piece) const {
  const auto [index, count] = part.shard;
  if (count == 1) return true;
  const std::string_view path = piece ? id.file() : id.image_path();
  return (hash_of_path(path) % count + piece.value_or(0) % count) % count == index;
}

bool Selection::may_decode(const UnitId& id) const {
  if (!lists(id)) return false;
  if (sampler == nullptr || !sampler->is_predictable) return true;
  UnitId described = id;
  if (const auto* const member = part.members ? member_for(id) : nullptr)
    described.facts = joined_facts(member->second, id.facts);
  return sampler->takes(described, sample_hash(id, sampler->seed));
}

std::unique_ptr<Feed> selected(std::unique_ptr<Feed> feed, const Selection& selection, const UnitId& top,
                               size_t named) {
  return std::make_unique<SelectedFeed>(std::move(feed), selection, top, named);
}

}  // namespace pixstat::inline dataset
