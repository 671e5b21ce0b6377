#include "core/dataset/walker.hpp"

#include <fmt/format.h>

#include <deque>
#include <future>

#include "core/base/text.hpp"
#include "core/conventions/companions.hpp"
#include "core/conventions/folders.hpp"
#include "core/dataset/glob_watch.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {
namespace {

/// Workers list folders this far ahead of the walk, since 64 of them decode a folder faster than one lists it.
constexpr size_t entries_ahead = 16384;
constexpr size_t min_entries_ahead = 16;

/// The path within the source of a file below this folder, or of as deep a folder as can be found.
std::string first_file_in(const Tree& tree, Source folder, std::string path) {
  constexpr int max_depth = 16;
  try {
    for (int depth = 0; depth < max_depth; ++depth) {
      const Listing listing = tree.list_start(folder);
      size_t index = 0;
      while (index < listing.size() && is_ignored(listing.name(index))) ++index;
      if (index == listing.size()) break;
      path = join_path(path, listing.name(index));
      if (listing.type(index) != FileType::folder) break;
      folder = {join_path(folder.label, listing.name(index)), join_path(folder.location, listing.name(index))};
    }
  } catch (const std::runtime_error&) {
    return path;  // The scan does not need this folder.
  }
  return path;
}

/// A folder that a walk has entered, or a run of its entries. Any thread may call it.
class WalkedFolder {
 public:
  WalkedFolder(SharedFolder listed, UnitId own_id, const Filter& filter)
      : folder(std::move(listed)), id(std::move(own_id)), filter_(filter) {}

  const Listing& listing() const { return *folder->listing; }
  bool passes_over(std::string_view name) const {
    return is_ignored(name) || (name == hub_blobs && folder->has(hub_snapshots));
  }

  /// For an entry that is no folder.
  Item item_of(size_t index, UnitId file_id, FileType type) const {
    const std::string_view name = listing().name(index);
    auto file = listing().file(index);
    if (!file) file = folder->tree->file(folder->place_of(name));
    Item item = Item::of_file(std::move(file_id), std::move(file), folder);
    if (auto unread = judge_unread(name, type, item)) {
      item.content = std::move(*unread);
      item.claim = Claim::nothing;
    }
    return item;
  }

  const SharedFolder folder;
  const UnitId id;

 private:
  std::optional<Unread> judge_unread(std::string_view name, FileType type, const Item& item) const {
    if (type != FileType::file) {
      if (item.claim == Claim::image) return Failed{ProblemKind::unreadable, "it is a pipe, socket or device"};
      return skipped_file(name);
    }
    if (std::ranges::any_of(usual_headers_of(name), [&](const std::string& header) { return folder->has(header); }))
      return Skipped{"data file of a header"};
    if (item.claim == Claim::image) return std::nullopt;
    if (is_transform_cache_name(name)) return skipped_transform_cache();
    if (is_array_name(name) && has_images()) return skipped_beside_images(*item.file(), name);
    return std::nullopt;
  }

  bool has_images() const {
    const std::lock_guard lock(mutex_);
    if (!has_images_) has_images_ = has_taken_images(*folder, id, filter_);
    return *has_images_;
  }

  const Filter& filter_;
  mutable std::mutex mutex_;
  mutable std::optional<bool> has_images_;
};

class Walker final : public Feed {
 public:
  Walker(const Tree& tree, const Source& folder, UnitId id, const Selection& selection)
      : tree_(tree.for_walk(folder)), selection_(selection) {
    first_ = enter(list(folder, false), std::move(id));
  }

  std::optional<Item> next() override {
    while (!levels_.empty()) {
      Level& level = levels_.back();
      const Listing& listing = level.listing();
      if (level.next < listing.size()) {
        if (auto item = visit(level, level.next++)) return item;
      } else if (!listing.has_more) {
        levels_.pop_back();
      } else {
        level.walked = walked(list(level.walked->folder->place, true), level.walked->id);
        level.next = 0;
      }
    }
    if (const auto folder = std::exchange(first_unentered_, std::nullopt);
        folder && selection_.globs && selection_.globs->lacks_example()) {
      selection_.globs->offer_example(first_file_in(*tree_, folder->first, folder->second));
    }
    return std::exchange(first_, std::nullopt);
  }

  /// Only on disk, since the other trees are walked by one thread.
  std::optional<Run<Item>> next_run(size_t wanted) override {
    if (levels_.empty() || !levels_.back().listing().identity) return std::nullopt;
    if (auto listing = list_ahead()) return listing;
    Level& level = levels_.back();
    const Listing& listing = level.listing();
    const size_t first = level.next;
    while (level.next < std::min(first + wanted, listing.size()) && listing.type(level.next) == FileType::file &&
           !level.walked->passes_over(listing.name(level.next))) {
      ++level.next;
    }
    if (level.next == first) return std::nullopt;
    return run_of(level.next - first, [walked = level.walked, first](size_t i) {
      return walked->item_of(first + i, walked->id.file_in(walked->listing().name(first + i)), FileType::file);
    });
  }

 private:
  struct Level {
    std::shared_ptr<const WalkedFolder> walked;
    size_t next = 0;
    /// The next few folders in it, by their entries. Whoever needs a listing first makes it.
    std::deque<std::pair<size_t, std::shared_future<SharedFolder>>> ahead;
    /// The first entry that has not been considered for that.
    size_t next_ahead = 0;

    const Listing& listing() const { return walked->listing(); }
  };

  std::shared_ptr<const WalkedFolder> walked(SharedFolder folder, UnitId id) const {
    return std::make_shared<WalkedFolder>(std::move(folder), std::move(id), selection_.filter);
  }

  /// Has a worker list one more of the folders that follow this one, which are taken to be as large.
  std::optional<Run<Item>> list_ahead() {
    if (levels_.size() < 2) return std::nullopt;
    Level& parent = levels_[levels_.size() - 2];
    const size_t entries = std::max(levels_.back().listing().size(), min_entries_ahead);
    if (!parent.ahead.empty() && parent.ahead.size() * entries >= entries_ahead) return std::nullopt;
    const Listing& listing = parent.listing();
    for (size_t& index = parent.next_ahead = std::max(parent.next_ahead, parent.next); index < listing.size();
         ++index) {
      if (listing.type(index) != FileType::folder || parent.walked->passes_over(listing.name(index))) continue;
      const Source place = parent.walked->folder->place_of(listing.name(index));
      const auto folder = std::async(std::launch::deferred, [this, place] { return list(place, false); }).share();
      parent.ahead.emplace_back(index++, folder);
      return Run<Item>{0, [folder] {
                         folder.wait();
                         return std::vector<Item>();
                       }};
    }
    return std::nullopt;
  }

  SharedFolder list_entry(Level& level, size_t index) const {
    if (level.ahead.empty() || level.ahead.front().first != index)
      return list(level.walked->folder->place_of(level.listing().name(index)), false);
    SharedFolder folder = level.ahead.front().second.get();
    level.ahead.pop_front();
    return folder;
  }

  SharedFolder list(const Source& place, bool is_next) const try {
    return std::make_shared<Folder>(Folder{tree_, place, tree_->list_run(place, is_next)});
  } catch (const std::system_error& error) {
    throw Error(Failure::data, fmt::format("cannot list {}: {}", printable(place.label), error.code().message()));
  }

  /// Returns the folder's item if it is one container.
  std::optional<Item> enter(SharedFolder folder, UnitId id) {
    const Source& place = folder->place;
    const auto met = is_store_.find(place.location);
    if (met != is_store_.end() && met->second) return std::nullopt;
    const Format* const format = met == is_store_.end() ? format_of_folder(*folder) : nullptr;
    if (!folder->listing->is_whole()) is_store_.emplace(place.location, format != nullptr);
    if (format != nullptr) {
      if (!id.within().empty() && !selection_.wants(id.within())) return std::nullopt;
      return Item{std::move(id), FolderContainer{format}, Claim::container, std::move(folder)};
    }
    const auto& identity = folder->listing->identity;
    const auto is_same = [&](const Level& open) { return identity && open.listing().identity == identity; };
    if (std::ranges::none_of(levels_, is_same)) levels_.push_back({walked(std::move(folder), std::move(id))});
    return std::nullopt;
  }

  /// `missing` for a link that the globs leave out.
  FileType follow(const Source& link, std::string_view within) const {
    const bool may_enter = selection_.enters(within);
    if (!may_enter && !selection_.wants(within)) return FileType::missing;
    try {
      const FileType type = tree_->type_at(link);
      return type == FileType::link || type == FileType::missing ? FileType::file
                                                                 : type;  // Opening it will say why not.
    } catch (const Error&) {
      // "ext/*" keeps out a link that leaves the roots, although nobody may learn whether it leads to a folder.
      if (!may_enter && claim_of(within) == Claim::nothing) return FileType::missing;
      throw;
    }
  }

  /// May enter a folder, after which `level` is no longer valid.
  std::optional<Item> visit(Level& level, size_t index) {
    const Folder& folder = *level.walked->folder;
    const std::string_view name = level.listing().name(index);
    if (level.walked->passes_over(name)) return std::nullopt;
    UnitId id = level.walked->id.file_in(name);
    FileType type = level.listing().type(index);
    if (type == FileType::link) type = follow(folder.place_of(name), id.within());
    if (type == FileType::folder) {
      if (selection_.enters(id.within())) return enter(list_entry(level, index), std::move(id));
      if (!first_unentered_) first_unentered_.emplace(folder.place_of(name), id.within());
      return std::nullopt;
    }
    if (type == FileType::missing || !selection_.wants(id.within())) return std::nullopt;
    return level.walked->item_of(index, std::move(id), type);
  }

  std::shared_ptr<const Tree> tree_;
  const Selection& selection_;
  std::vector<Level> levels_;
  /// Of the folders that may come again in another run.
  std::map<std::string, bool> is_store_;
  /// The item of a top folder that is one container.
  std::optional<Item> first_;
  /// With its path within the source. If the globs enter no folder, it has an example of a path.
  std::optional<std::pair<Source, std::string>> first_unentered_;
};

}  // namespace

bool has_taken_images(const Folder& folder, const UnitId& id, const Filter& filter) {
  return folder.any_file("", [&](std::string_view name) {
    return is_decodable_name(name) && !is_ignored(name) && filter.takes(id.file_in(name).within());
  });
}

const Format* format_of_folder(const Folder& folder) {
  // A web server may answer any name with a page.
  const auto has = [&](std::string_view name) {
    return folder.has(name) && (folder.tree->can_list() || folder.find(name));
  };
  for (const Format* const format : folder_formats()) {
    if (std::ranges::any_of(split(format->markers, ' '), has)) return format;
  }
  return nullptr;
}

std::unique_ptr<Feed> walk(const Tree& tree, const Source& folder, UnitId id, const Selection& selection) {
  return std::make_unique<Walker>(tree, folder, std::move(id), selection);
}

}  // namespace pixstat::inline dataset
