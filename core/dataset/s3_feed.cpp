#include "core/dataset/s3_feed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/dataset/containers.hpp"
#include "core/storage/s3_store.hpp"

namespace pixstat {
namespace {

/// A larger image is read by its worker, in ranges.
constexpr uint64_t max_fetched_bytes = uint64_t{16} << 20;
constexpr uint64_t max_bytes_ahead = uint64_t{128} << 20;
/// So that one slow object does not leave the other connections idle.
constexpr size_t items_ahead_per_connection = 4;
/// Browsing a folder stops counting here.
constexpr size_t max_browsed_pages = 20;

S3Place as_folder(S3Place place) {
  if (!place.key.empty() && !place.key.ends_with('/')) place.key += '/';
  return place;
}

/// The object of exactly this key, if there is one. It would be the first with that prefix.
std::optional<S3Object> object_at(const S3Place& place, S3Store& store) {
  if (as_folder(place).key == place.key) return std::nullopt;
  S3Page page = S3Store::await(store.list({.prefix = place, .max_keys = 1}));
  if (page.objects.empty() || page.objects.front().key != place.key) return std::nullopt;
  return std::move(page.objects.front());
}

Error missing(const S3Place& place) {
  return {Failure::not_found, fmt::format("{} does not exist", printable(place.label))};
}

class S3Walk : public Feed {
 public:
  S3Walk(const Source& source, size_t source_index, std::string name, const Reading& reading)
      : source_index_(source_index), name_(std::move(name)), reading_(reading), store_(*reading.s3) {
    const S3Place place = s3_place(source.location, source.label);
    folder_ = as_folder(place);
    next_page_ = store_.list({folder_});
    // The folder is tried first: a policy may allow nothing else to be listed, and some tools mark it with an object.
    if (turn_page() || place.key.empty()) return;
    const std::optional<S3Object> object = object_at(place, store_);
    if (!object) throw missing(place);
    add_lone_object(*object);
  }

  std::optional<Item> next() override {
    while (ahead_.size() < items_ahead_per_connection * store_.connections() && bytes_ahead_ < max_bytes_ahead) {
      if (next_object_ == objects_.size() && !turn_page()) break;
      add(objects_[next_object_++]);
    }
    if (ahead_.empty()) return std::nullopt;
    Coming coming = std::move(ahead_.front());
    ahead_.pop_front();
    if (coming.start.valid()) {
      Buffer& start = std::get<RemoteFile>(coming.item.content).start = S3Store::await(std::move(coming.start));
      bytes_ahead_ -= start.size();
    }
    return std::move(coming.item);
  }

 private:
  struct Coming {
    Item item;
    std::future<Buffer> start;
  };

  bool turn_page() {
    for (objects_.clear(), next_object_ = 0; objects_.empty() && next_page_.valid();) {
      S3Page page = S3Store::await(std::move(next_page_));
      if (!page.next.empty()) next_page_ = store_.list({.prefix = folder_, .after = page.next});
      objects_ = std::move(page.objects);
    }
    return !objects_.empty();
  }

  void add_lone_object(const S3Object& object) {
    const std::string name(name_in(object.key));
    if (!reading_.owns(name) || reading_.filter.excludes(name)) return;
    if (!reading_.is_image_name(name)) {
      ahead_.push_back(
          {{name, name.size() + 1, TopContainer{.label = object.label, .direct = true, .object = object}}});
    } else if (reading_.filter.takes(name)) {
      add_file({name}, object);
    }
  }

  void add(const S3Object& object) {
    const std::string_view within = std::string_view(object.key).substr(folder_.key.size());
    Item item{join_path(name_, within), name_.empty() ? 0 : name_.size() + 1};
    const bool marks_a_folder = within.empty() || within.ends_with('/');
    if (marks_a_folder || is_ignored(within) || !is_wanted(item, reading_) || !reading_.owns(within)) return;
    if (!is_container_name(within, reading_)) return add_file(std::move(item), object);
    item.content = TopContainer{.label = object.label, .object = object};
    if (is_numpy_name(within) && has_images(std::string(folder_of(within))))
      item.content = Skipped{"array", Note::array_beside_images};
    ahead_.push_back({std::move(item)});
  }

  void add_file(Item item, const S3Object& object) {
    const bool claims_image = reading_.is_image_name(item.path);
    Coming& coming = ahead_.emplace_back(Coming{std::move(item)});
    coming.item.content = RemoteFile{object};
    coming.item.source_index = source_index_;
    if ((claims_image && reading_.sift(coming.item)) || (reading_.is_cached && reading_.is_cached(object))) return;
    const uint64_t size = claims_image && object.size <= max_fetched_bytes
                              ? object.size
                              : std::min<uint64_t>(object.size, reading_.head_bytes);
    coming.start = store_.read(object, 0, size);
    bytes_ahead_ += size;
  }

  /// The images may come later among the keys, so a folder with arrays is listed once more.
  bool has_images(const std::string& folder) {
    std::erase_if(has_images_, [&](const auto& known) { return !is_within(folder, known.first); });
    const auto [known, is_new] = has_images_.emplace(folder, false);
    S3Listing listing{as_folder({folder_.bucket, folder_.key + folder, join_path(folder_.label, folder)}), true};
    const auto is_image = [&](const S3Object& object) {
      const std::string_view within = std::string_view(object.key).substr(folder_.key.size());
      return reading_.is_image_name(within) && !is_ignored(within) && reading_.filter.takes(within);
    };
    for (bool goes_on = is_new; goes_on; goes_on = !known->second && !listing.after.empty()) {
      const S3Page page = S3Store::await(store_.list(listing));
      known->second = std::any_of(page.objects.begin(), page.objects.end(), is_image);
      listing.after = page.next;
    }
    return known->second;
  }

  size_t source_index_;
  std::string name_;
  const Reading& reading_;
  S3Store& store_;
  S3Place folder_;
  std::future<S3Page> next_page_;
  std::vector<S3Object> objects_;
  size_t next_object_ = 0;
  std::deque<Coming> ahead_;
  uint64_t bytes_ahead_ = 0;
  std::map<std::string, bool> has_images_;
};

}  // namespace

std::unique_ptr<Feed> walk_s3(const Source& source, size_t source_index, const std::string& name,
                              const Reading& reading) {
  return std::make_unique<S3Walk>(source, source_index, name, reading);
}

Overview browse_s3(const Source& folder, const Reading& reading) {
  const S3Place place = s3_place(folder.location, folder.label);
  S3Listing listing{as_folder(place), true};
  const size_t skipped = listing.prefix.key.size();
  Overview overview;
  bool exists = place.key.empty();
  for (size_t pages = 0; pages == 0 || (!listing.after.empty() && pages < max_browsed_pages); ++pages) {
    const S3Page page = S3Store::await(reading.s3->list(listing));
    for (const std::string& key : page.folders)
      overview.add(key.substr(skipped, key.size() - skipped - 1), true, reading);
    for (const S3Object& object : page.objects) overview.add(object.key.substr(skipped), false, reading);
    exists = exists || !page.folders.empty() || !page.objects.empty();
    listing.after = page.next;
  }
  if (!exists && !object_at(place, *reading.s3)) throw missing(place);
  return overview;
}

}  // namespace pixstat
