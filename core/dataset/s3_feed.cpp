#include "core/dataset/s3_feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/sidecars.hpp"
#include "core/formats/volumes/detached.hpp"
#include "core/fs/s3_file.hpp"
#include "core/fs/s3_store.hpp"
#include "core/fs/stored_folder.hpp"

namespace pixstat::inline dataset {
namespace {

/// Browsing a folder stops counting here.
constexpr size_t max_browsed_pages = 20;

S3Place as_folder(S3Place place) {
  if (!place.key.empty() && !place.key.ends_with('/')) place.key += '/';
  return place;
}

Error missing(const S3Place& place) {
  return {Failure::not_found, fmt::format("{} does not exist", printable(place.label))};
}

class S3Walk : public Feed {
 public:
  S3Walk(const Source& source, std::string name, size_t within_at, const Storage& storage, const Selection& selection)
      : name_(std::move(name)), within_at_(within_at), selection_(selection), store_(*storage.s3) {
    const S3Place place = s3_place(source.location, source.label);
    folder_ = as_folder(place);
    next_page_ = store_.list({folder_});
    // The folder is tried first: a policy may allow nothing else to be listed, and some tools mark it with an object.
    if (turn_page() || place.key.empty()) return;
    const std::optional<S3Object> object = object_at(place, store_);
    if (!object) throw missing(place);
    lone_ = lone_item(*object);
  }

  std::optional<Item> next() override {
    while (!lone_ && (next_object_ < objects_.size() || turn_page())) {
      const std::optional<std::string> store = store_around(objects_[next_object_]);
      if (auto item = store ? take_store(*store) : item_for(objects_[next_object_++])) return item;
    }
    return std::exchange(lone_, std::nullopt);
  }

 private:
  bool turn_page() {
    for (objects_.clear(), next_object_ = 0; objects_.empty() && next_page_.valid();) {
      S3Page page = S3Store::await(std::move(next_page_));
      if (!page.next.empty()) next_page_ = store_.list({.prefix = folder_, .after = page.next});
      objects_ = std::move(page.objects);
      ++pages_;
    }
    return !objects_.empty();
  }

  /// The prefix of the outermost Zarr store that holds the object. Each folder is examined once, for its first object.
  std::optional<std::string> store_around(const S3Object& object) {
    const std::string& key = object.key;
    if (is_ignored(folder_of(std::string_view(key).substr(folder_.key.size())))) return std::nullopt;
    // zarr.json comes after the chunks, perhaps on a later page. No chunk is named like an image or a container.
    const bool may_ask = next_page_.valid() && !is_image_name(key) && !is_container_name(key);
    for (size_t end = folder_.key.size(); end != std::string::npos;) {
      std::string prefix = key.substr(0, end);
      end = key.find('/', end);
      if (end != std::string::npos) ++end;
      if (plain_folder_ && plain_folder_->starts_with(prefix)) continue;
      for (const char* const marker : {".zarray", ".zgroup", "zarr.json"}) {
        if (std::ranges::binary_search(objects_, prefix + marker, {}, &S3Object::key)) return prefix;
      }
      const S3Place last_marker{folder_.bucket, prefix + "zarr.json", folder_.label};
      if (may_ask && objects_.back().key < last_marker.key && object_at(last_marker, store_)) return prefix;
      plain_folder_ = std::move(prefix);
    }
    return std::nullopt;
  }

  std::optional<Item> take_store(const std::string& prefix) {
    std::vector<S3Object> objects;
    while ((next_object_ < objects_.size() || turn_page()) && objects_[next_object_].key.starts_with(prefix))
      objects.push_back(objects_[next_object_++]);
    const std::string within(folder_of(std::string_view(prefix).substr(folder_.key.size())));
    return store_item(s3_folder({folder_.bucket, prefix, join_path(folder_.label, within)}, std::move(objects), store_),
                      join_path(name_, within), within_at_, selection_);
  }

  std::optional<Item> lone_item(const S3Object& object) const {
    const std::string name(name_in(object.key));
    const bool is_image = is_image_name(name);
    if (!selection_.owns(name) || (is_image ? !selection_.filter.takes(name) : selection_.filter.excludes(name)))
      return std::nullopt;
    return Item{name, is_image ? 0 : name.size() + 1, s3_file(object, store_),
                is_image ? Claim::image : Claim::container};
  }

  std::optional<Item> item_for(const S3Object& object) {
    const std::string_view within = std::string_view(object.key).substr(folder_.key.size());
    const bool marks_a_folder = within.empty() || within.ends_with('/');
    Item item{join_path(name_, within), within_at_};
    if (marks_a_folder || is_ignored(within) || !selection_.wants(item.within()) || !selection_.owns(item.within()))
      return std::nullopt;

    item.is_found = true;
    if (is_data_file(object)) {
      item.content = skipped_data_file();
    } else if (is_array_name(within) && has_images(std::string(folder_of(within)))) {
      item.content = skipped_beside_images(*s3_file(object, store_), within);
    } else {
      item.set_file(s3_file(object, store_));
      tell_sidecars(object, *item.file());
    }
    return item;
  }

  /// A header that could be on another page is asked for.
  bool is_data_file(const S3Object& object) const {
    return std::ranges::any_of(usual_headers_of(object.key), [&](const std::string& key) {
      if ((key < objects_.front().key && pages_ > 1) || (key > objects_.back().key && next_page_.valid()))
        return object_at({folder_.bucket, key, object.label}, store_).has_value();
      return std::ranges::binary_search(objects_, key, {}, &S3Object::key);
    });
  }

  /// Their keys follow the image's. If one could be on the next page, the file has to ask for it.
  void tell_sidecars(const S3Object& image, StoredFile& file) const {
    for (const std::string& key : sidecars_of(image.key)) {
      const auto found = std::ranges::lower_bound(objects_, key, {}, &S3Object::key);
      if (found == objects_.end() && next_page_.valid()) continue;
      file.set_sibling(name_in(key), found != objects_.end() && found->key == key ? s3_file(*found, store_) : nullptr);
    }
  }

  /// The images may come later among the keys, so a folder with arrays is listed once more.
  bool has_images(const std::string& folder) {
    std::erase_if(has_images_, [&](const auto& known) { return !is_within(folder, known.first); });
    const auto [known, is_new] = has_images_.emplace(folder, false);
    S3Listing listing{as_folder({folder_.bucket, folder_.key + folder, join_path(folder_.label, folder)}), true};
    const auto is_image = [&](const S3Object& object) {
      const std::string_view within = std::string_view(object.key).substr(folder_.key.size());
      return is_decodable_name(within) && !is_ignored(within) && selection_.filter.takes(within);
    };
    for (bool goes_on = is_new; goes_on; goes_on = !known->second && !listing.after.empty()) {
      const S3Page page = S3Store::await(store_.list(listing));
      known->second = std::any_of(page.objects.begin(), page.objects.end(), is_image);
      listing.after = page.next;
    }
    return known->second;
  }

  std::string name_;
  size_t within_at_;
  const Selection& selection_;
  S3Store& store_;
  S3Place folder_;
  std::future<S3Page> next_page_;
  std::vector<S3Object> objects_;
  size_t pages_ = 0;
  size_t next_object_ = 0;
  std::optional<Item> lone_;
  /// The prefix of the latest folder that is known to lie in no Zarr store.
  std::optional<std::string> plain_folder_;
  std::map<std::string, bool> has_images_;
};

}  // namespace

std::unique_ptr<Feed> walk_s3(const Source& source, const std::string& name, size_t within_at, const Storage& storage,
                              const Selection& selection) {
  return std::make_unique<S3Walk>(source, name, within_at, storage, selection);
}

Overview browse_s3(const Source& folder, const Storage& storage) {
  const S3Place place = s3_place(folder.location, folder.label);
  S3Listing listing{as_folder(place), true};
  const size_t skipped = listing.prefix.key.size();
  Overview overview;
  bool exists = place.key.empty();
  for (size_t pages = 0; pages == 0 || (!listing.after.empty() && pages < max_browsed_pages); ++pages) {
    const S3Page page = S3Store::await(storage.s3->list(listing));
    for (const std::string& key : page.folders) overview.add(key.substr(skipped, key.size() - skipped - 1), true);
    for (const S3Object& object : page.objects) overview.add(object.key.substr(skipped), false);
    exists = exists || !page.folders.empty() || !page.objects.empty();
    listing.after = page.next;
  }
  if (!exists && !object_at(place, *storage.s3)) throw missing(place);
  return overview;
}

}  // namespace pixstat::inline dataset
