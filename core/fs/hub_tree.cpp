#include "core/fs/hub_tree.hpp"

#include "core/base/path.hpp"
#include "core/fs/hub_client.hpp"

namespace pixstat::inline fs {
namespace {

/// All that a scan has listed. It is kept, since a commit never changes, and the Hub allows few requests.
class HubListings {
 public:
  HubListings(ConnectionPool& pool, AllowedRoots roots) : pool_(pool), roots_(std::move(roots)) {}

  FileType type_at(const Source& place) {
    const Source own = normal(place);
    const Waiting waiting;
    const std::lock_guard lock(mutex_);
    return find_type(own);
  }

  std::unique_ptr<StoredFile> find(const Source& place) {
    if (!is_hub(place.location)) return nullptr;
    const Source own = normal(place);
    const Waiting waiting;
    const std::lock_guard lock(mutex_);
    if (find_type(own) != FileType::file) return nullptr;
    return client_.file(commit_of(own), *entry_at(own.location), own.label, pool_);
  }

  Listing list(const Source& folder, bool is_deep) {
    const Source own = normal(folder);
    const Waiting waiting;
    const std::lock_guard lock(mutex_);
    Listing listing;
    if (find_type(own) != FileType::folder) return listing;
    for (const auto& [name, entry] : entries_in(own, is_deep))
      listing.add(name, entry.is_folder ? FileType::folder : FileType::file);
    return listing;
  }

 private:
  /// By their names.
  using Entries = std::map<std::string, HubEntry, std::less<>>;

  Source normal(const Source& place) const {
    roots_.check(place.location, place.label);
    return {place.label, normal_location(place.location)};
  }

  const HubCommit& commit_of(const Source& place) {
    const HubPlace parts(place.location);
    const auto known = commits_.find(parts.top);
    if (known != commits_.end()) return known->second;
    return commits_[parts.top] = client_.commit_of(parts, place.label, pool_);
  }

  /// Null if it is not among what has been listed.
  const HubEntry* entry_at(std::string_view location) const {
    const auto folder = folders_.find(folder_of(location));
    if (folder == folders_.end()) return nullptr;
    const auto entry = folder->second.find(name_in(location));
    return entry != folder->second.end() ? &entry->second : nullptr;
  }

  /// Lists the folders on the way, so that it never asks for one that is not there.
  FileType find_type(const Source& place) {
    commit_of(place);
    const std::string& location = place.location;
    FileType type = FileType::folder;
    for (size_t end = top_size(location); end < location.size();) {
      if (type != FileType::folder) return FileType::missing;
      entries_in({place.label, location.substr(0, end)}, /*is_deep=*/false);
      end = std::min(location.find('/', end + 1), location.size());
      const HubEntry* const entry = entry_at(std::string_view(location).substr(0, end));
      if (entry == nullptr) return FileType::missing;
      type = entry->is_folder ? FileType::folder : FileType::file;
    }
    return type;
  }

  /// With `is_deep`, the folders in it are listed too, by the same requests.
  const Entries& entries_in(const Source& folder, bool is_deep) {
    const auto known = folders_.find(folder.location);
    if (known != folders_.end() && !(is_deep && lacks_folders(folder.location, known->second))) return known->second;
    const HubPlace parts(folder.location);
    for (HubEntry& entry : client_.list(commit_of(folder), parts.path, is_deep, folder.label, pool_)) {
      const std::string location = join_path(parts.top, entry.path);
      if (is_deep && entry.is_folder) folders_.try_emplace(location);
      folders_[std::string(folder_of(location))][std::string(name_in(location))] = std::move(entry);
    }
    return folders_[folder.location];
  }

  bool lacks_folders(const std::string& location, const Entries& entries) const {
    return std::ranges::any_of(entries, [&](const auto& named) {
      return named.second.is_folder && !folders_.contains(join_path(location, named.first));
    });
  }

  ConnectionPool& pool_;
  AllowedRoots roots_;
  HubClient client_;
  std::mutex mutex_;
  /// Both by their locations.
  std::map<std::string, HubCommit> commits_;
  std::map<std::string, Entries, std::less<>> folders_;
};

class HubTree final : public Tree {
 public:
  HubTree(std::shared_ptr<HubListings> listings, bool lists_deeply)
      : listings_(std::move(listings)), lists_deeply_(lists_deeply) {}

  FileType type_at(const Source& place) const override { return listings_->type_at(place); }
  std::unique_ptr<StoredFile> find(const Source& place) const override { return listings_->find(place); }
  Listing list(const Source& folder) const override { return listings_->list(folder, lists_deeply_); }
  Listing list_start(const Source& folder) const override { return listings_->list(folder, /*is_deep=*/false); }

  std::shared_ptr<const Tree> for_walk(const Source& /*folder*/) const override {
    return std::make_shared<HubTree>(listings_, /*lists_deeply=*/true);
  }

  std::shared_ptr<const Tree> for_many_lookups(const Source& folder) const override {
    listings_->list(folder, /*is_deep=*/true);
    return shared_from_this();
  }

 private:
  std::shared_ptr<HubListings> listings_;
  bool lists_deeply_;
};

}  // namespace

std::shared_ptr<const Tree> hub_tree(ConnectionPool& pool, AllowedRoots roots) {
  return std::make_shared<HubTree>(std::make_shared<HubListings>(pool, std::move(roots)), /*lists_deeply=*/false);
}

}  // namespace pixstat::inline fs
