#include "core/fs/s3_tree.hpp"

#include <algorithm>

#include "core/base/path.hpp"
#include "core/base/working.hpp"
#include "core/fs/s3_store.hpp"

namespace pixstat::inline fs {
namespace {

/// Past this, the listings of other folders are dropped.
constexpr size_t max_listed_keys = 2'000'000;

S3Place parent_of(const S3Place& place) {
  return {place.bucket, std::string(folder_of(place.key)), std::string(folder_of(place.label))};
}

}  // namespace

const S3Page& S3Tree::listing_of(S3Place folder) {
  if (!folder.key.empty()) folder.key += '/';
  const std::pair name(folder.bucket, folder.key);
  if (const auto known = listings_.find(name); known != listings_.end()) return known->second;
  if (listed_keys_ > max_listed_keys && listings_.size() > 4) {
    listings_.clear();
    listed_keys_ = 0;
  }
  S3Page all;
  S3Listing listing{std::move(folder), true};
  do {
    S3Page page = store_.list(listing).get();
    std::ranges::move(page.objects, std::back_inserter(all.objects));
    std::ranges::move(page.folders, std::back_inserter(all.folders));
    listing.after = page.next;
  } while (!listing.after.empty());
  std::ranges::sort(all.objects, {}, &S3Object::key);
  listed_keys_ += 1 + all.objects.size() + all.folders.size();
  return listings_[name] = std::move(all);
}

std::optional<S3Object> S3Tree::object_at(const S3Place& place) {
  const Waiting waiting;
  const std::lock_guard lock(mutex_);
  const std::vector<S3Object>& objects = listing_of(parent_of(place)).objects;
  const auto found = std::ranges::lower_bound(objects, place.key, {}, &S3Object::key);
  if (found == objects.end() || found->key != place.key) return std::nullopt;
  return S3Object{place, found->size, found->etag};
}

bool S3Tree::is_folder(const S3Place& place) {
  const Waiting waiting;
  const std::lock_guard lock(mutex_);
  // The parent's listing spares a request for each name that is missing, but a policy may forbid to make it.
  const S3Place parent = parent_of(place);
  const auto known = listings_.find({parent.bucket, parent.key.empty() ? "" : parent.key + '/'});
  if (place.key.empty()) return true;
  if (known != listings_.end()) return std::ranges::count(known->second.folders, place.key + '/') > 0;
  const S3Page& inside = listing_of(place);
  return !inside.objects.empty() || !inside.folders.empty();
}

std::vector<std::string> S3Tree::names_in(const S3Place& folder) {
  const Waiting waiting;
  const std::lock_guard lock(mutex_);
  const S3Page& listing = listing_of(folder);
  std::vector<std::string> names;
  for (const S3Object& object : listing.objects) names.emplace_back(name_in(object.key));
  for (const std::string& key : listing.folders) names.emplace_back(name_in(folder_of(key)));
  return names;
}

}  // namespace pixstat::inline fs
