#include "core/fs/s3_tree.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "core/base/path.hpp"
#include "core/base/working.hpp"
#include "core/fs/file_index.hpp"
#include "core/fs/location.hpp"
#include "core/fs/s3_store.hpp"

namespace pixstat::inline fs {
namespace {

/// Past this many keys, the listings of other folders are dropped.
constexpr size_t max_listed_keys = 2'000'000;

S3Place prefix_in_s3(const Source& folder) {
  return s3_place(FileIndex::prefix_of(folder), folder.label);
}

void add_page(S3Page page, const std::string& bucket, S3Store& store, FileIndex& index) {
  const std::string start = std::string(s3_scheme) + bucket + '/';
  for (const std::string& key : page.folders) index.add(start + key, nullptr);
  for (S3Object& object : page.objects) {
    std::string location = start + object.key;
    index.add(std::move(location), [object = std::move(object), &store] { return store.file(object); });
  }
}

void add_all_pages(S3ListRequest request, S3Store& store, FileIndex& index, size_t max_pages = SIZE_MAX) {
  do {
    S3Page page = store.list(request).get();
    request.after = page.next;
    add_page(std::move(page), request.prefix.bucket, store, index);
  } while (!request.after.empty() && --max_pages > 0);
}

/// To find a key, it lists that key's folder, since one request then answers for a thousand.
class S3Tree : public Tree {
 public:
  S3Tree(S3Store& store, AllowedRoots roots) : store_(store), roots_(std::move(roots)) {}

  FileType type_at(const Source& given) const override {
    const Source place = normal(given);
    if (s3_place(place.location, place.label).key.empty()) return FileType::folder;
    const Source parent = folder_holding(place);
    const auto type = [&](const FileIndex& index) { return index.type_at(place); };
    // A policy may forbid to list a folder's parent, so that is left for last.
    const bool is_folder =
        extension_of(place.location).empty() && !is_listed(parent) && with_listing(place, type) == FileType::folder;
    return is_folder ? FileType::folder : with_listing(parent, type);
  }

  std::unique_ptr<StoredFile> find(const Source& given) const override {
    if (!is_s3(given.location)) return nullptr;
    const Source place = normal(given);
    return with_listing(folder_holding(place), [&](const FileIndex& index) { return index.find(place); });
  }

  Listing list(const Source& given) const override {
    const Source folder = normal(given);
    return with_listing(folder, [&](const FileIndex& index) { return index.list(folder); });
  }

  Listing list_start(const Source& folder) const override {
    constexpr size_t max_pages = 20;
    FileIndex index;
    add_all_pages({.prefix = prefix_in_s3(folder), .is_shallow = true}, store_, index, max_pages);
    return index.list(folder);
  }

  std::shared_ptr<const Tree> for_walk(const Source& folder) const override;
  std::shared_ptr<const Tree> for_few_lookups() const override;

  std::shared_ptr<const Tree> for_many_lookups(const Source& folder) const override {
    const Waiting waiting;
    auto index = std::make_shared<FileIndex>();
    add_all_pages({prefix_in_s3(folder)}, store_, *index);
    return index;
  }

 protected:
  Source normal(const Source& place) const {
    roots_.check(place.location, place.label);
    return {place.label, normal_location(place.location)};
  }

  S3Store& store() const { return store_; }

 private:
  bool is_listed(const Source& folder) const {
    const Waiting waiting;
    const std::lock_guard lock(mutex_);
    return listed_.contains(folder.location);
  }

  template <class Use>
  std::invoke_result_t<Use, FileIndex&> with_listing(const Source& folder, Use use) const {
    const Waiting waiting;
    const std::lock_guard lock(mutex_);
    if (!listed_.contains(folder.location)) {
      if (index_.size() > max_listed_keys && listed_.size() > 4) {
        index_ = {};
        listed_.clear();
      }
      add_all_pages({.prefix = prefix_in_s3(folder), .is_shallow = true}, store_, index_);
      listed_.insert(folder.location);
    }
    return use(index_);
  }

  S3Store& store_;
  AllowedRoots roots_;
  mutable std::mutex mutex_;
  mutable FileIndex index_;
  mutable std::set<std::string> listed_;
};

/// Asks for each key by itself.
class S3Keys : public S3Tree {
 public:
  using S3Tree::S3Tree;

  FileType type_at(const Source& place) const override {
    if (find(place)) return FileType::file;
    return extension_of(place.location).empty() && first_at(prefix_in_s3(normal(place))) ? FileType::folder
                                                                                         : FileType::missing;
  }

  std::unique_ptr<StoredFile> find(const Source& place) const override {
    if (!is_s3(place.location) || place.location.ends_with('/')) return nullptr;
    const S3Place wanted = s3_place(normal(place).location, place.label);
    std::optional<S3Object> first = first_at(wanted);
    return first && first->key == wanted.key ? store().file(std::move(*first)) : nullptr;
  }

 private:
  std::optional<S3Object> first_at(const S3Place& prefix) const {
    S3Page page = await(store().list({.prefix = prefix, .max_keys = 1}));
    return page.objects.empty() ? std::nullopt : std::optional(std::move(page.objects.front()));
  }
};

/// Whether each folder's keys lie together. AWS sorts by bytes, and other stores by each name of a path.
bool is_in_order(const std::vector<S3Object>& objects) {
  const auto by_names = [](const S3Object& a, const S3Object& b) {
    const auto rank = [](char c) { return c == '/' ? 0 : static_cast<unsigned char>(c); };
    return std::ranges::lexicographical_compare(a.key, b.key, {}, rank, rank);
  };
  return std::ranges::is_sorted(objects, {}, &S3Object::key) || std::ranges::is_sorted(objects, by_names);
}

/// One listing of all keys serves every folder. Each page is walked whole, so that no key is missed in any order.
class S3Walk final : public S3Keys {
 public:
  S3Walk(S3Store& s3, const AllowedRoots& roots, const Source& top)
      : S3Keys(s3, roots), top_(top.location), prefix_(prefix_in_s3(top)), next_page_(s3.list({prefix_})) {
    turn_page();
  }

  FileType type_at(const Source& place) const override {
    if (place.location != top_) return S3Keys::type_at(place);
    // The folder is tried first: a policy may allow nothing else to be listed, and some tools mark it with an object.
    if (page_.size() > 0 || prefix_.key.empty()) return FileType::folder;
    return find(place) ? FileType::file : FileType::missing;
  }

  std::shared_ptr<const Tree> for_walk(const Source& /*folder*/) const override { return shared_from_this(); }

  Listing list_run(const Source& folder, bool is_next) const override {
    if (is_next) turn_page();
    const std::string prefix = prefix_in_s3(folder).key;
    Listing run = page_.list(folder);
    run.is_in_order = is_in_order_;
    run.is_first = pages_ == 1 || (is_in_order_ && !first_key_.starts_with(prefix));
    run.is_last = !next_page_.valid() || (is_in_order_ && !last_key_.starts_with(prefix));
    run.has_more = folder.location == top_ && next_page_.valid();
    return run;
  }

 private:
  void turn_page() const {
    S3Page page;
    while (page.objects.empty() && next_page_.valid()) {
      page = await(std::move(next_page_));
      if (!page.next.empty()) next_page_ = store().list({.prefix = prefix_, .after = page.next});
    }
    ++pages_;
    is_in_order_ = is_in_order_ && is_in_order(page.objects);
    if (!page.objects.empty())
      std::tie(first_key_, last_key_) = std::tie(page.objects.front().key, page.objects.back().key);
    page_ = {};
    add_page(std::move(page), prefix_.bucket, store(), page_);
  }

  std::string top_;
  S3Place prefix_;
  mutable std::future<S3Page> next_page_;
  mutable FileIndex page_;
  mutable size_t pages_ = 0;
  mutable std::string first_key_;
  mutable std::string last_key_;
  mutable bool is_in_order_ = true;
};

std::shared_ptr<const Tree> S3Tree::for_few_lookups() const {
  return std::make_shared<S3Keys>(store_, roots_);
}

std::shared_ptr<const Tree> S3Tree::for_walk(const Source& folder) const {
  return std::make_shared<S3Walk>(store_, roots_, folder);
}

}  // namespace

std::shared_ptr<const Tree> s3_tree(S3Store& store, AllowedRoots roots) {
  return std::make_shared<S3Tree>(store, std::move(roots));
}

}  // namespace pixstat::inline fs
