#include "core/dataset/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/fingerprint.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/dataset/folder.hpp"
#include "core/dataset/lists/file_list.hpp"
#include "core/dataset/lists/yolo.hpp"
#include "core/dataset/s3_feed.hpp"
#include "core/dataset/sampler.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/sidecars.hpp"
#include "core/formats/tables/table.hpp"
#include "core/fs/pipe.hpp"
#include "core/fs/s3_client.hpp"
#include "core/layout/description.hpp"

namespace pixstat::inline dataset {
namespace {

namespace fs = std::filesystem;

struct Found {
  Source source;
  fs::file_type type;
};

Found find(const Source& source, const AllowedRoots& roots) {
  if (is_yolo_name(source.location) && (source.pipe || is_s3(source.location))) {
    throw Error(Failure::usage,
                "a YAML file is read only from disk, not from S3 or an upload; "
                "give the folder of the training images instead");
  }
  if (source.location == "-" || source.pipe) return {source, fs::file_type::fifo};
  if (is_s3(source.location)) {
    s3_place(source.location, source.label);
    return {source, fs::file_type::directory};
  }
  roots.check(source.location, source.label);
  std::error_code error;
  const fs::file_type type = fs::status(source.location, error).type();
  if (type == fs::file_type::not_found) {
    throw Error(Failure::not_found, fmt::format("{} does not exist", printable(source.label)));
  }
  if (error) throw cannot_read(source.label, error);
  if (roots.is_set() && type != fs::file_type::regular && type != fs::file_type::directory) {
    throw Error(Failure::data, fmt::format("{} is neither a file nor a folder", printable(source.label)));
  }
  return {source, type};
}

class SourcesFeed : public Feed {
 public:
  SourcesFeed(std::vector<Found> sources, std::vector<std::string> names, const Storage& storage,
              const Selection& selection)
      : sources_(std::move(sources)), names_(std::move(names)), storage_(storage), selection_(selection) {}
  SourcesFeed(std::unique_ptr<Feed> list, const Storage& storage, const Selection& selection)
      : storage_(storage), selection_(selection), current_(std::move(list)) {}

  std::optional<Item> next() override {
    std::optional<Item> item = next_of_any();
    if (item && next_ > 0) item->source_index = next_ - 1;
    if (item && selection_.sampler != nullptr) selection_.sampler->mark(*item);
    return item;
  }

 private:
  std::optional<Item> next_of_any() {
    for (;;) {
      if (auto item = current_ ? current_->next() : std::nullopt) return item;
      current_.reset();
      if (next_ == sources_.size()) return std::nullopt;
      if (auto item = open(sources_[next_++])) return item;
    }
  }

  std::optional<Item> open(const Found& found) {
    const Source& source = found.source;
    if (found.type == fs::file_type::directory) {
      // Among several folders, each one's name tells its files from the others'.
      const std::string name = sources_.size() > 1 ? names_[next_ - 1] : "";
      current_ = walk(source, name, name.empty() ? 0 : name.size() + 1, storage_, selection_);
      return std::nullopt;
    }
    if (found.type == fs::file_type::regular && is_yolo_name(source.location)) {
      current_ = read_yolo_split(source, sources_.size() > 1 ? names_[next_ - 1] : "", storage_, selection_);
      return std::nullopt;
    }
    if (source.pipe) return as_container(source.location, source.pipe->as_file(source.label, storage_.stop));

    const bool regular = found.type == fs::file_type::regular;
    const std::string name(regular ? name_in(source.location) : "");
    if (!selection_.owns(name)) return std::nullopt;
    const std::string path = regular ? join_path(folder_of(names_[next_ - 1]), name) : "";
    auto file =
        disk_file(source.location, source.location == "-" ? "standard input" : source.label, storage_.roots, true);
    if (regular && (is_image_name(name) || (!is_container_name(name) && begins_as_image(*file)))) {
      if (!selection_.filter.takes(name) || !selection_.owns_piece(name, 0)) return std::nullopt;
      return Item{path, path.size() - name.size(), std::move(file), Claim::image};
    }
    if (regular && selection_.filter.excludes(name)) return std::nullopt;
    return as_container(path, std::move(file));
  }

  /// The user named it, so its content alone says what it is.
  static Item as_container(const std::string& path, std::unique_ptr<StoredFile> file) {
    return {path, path.empty() ? 0 : path.size() + 1, std::move(file), Claim::container};
  }

  static bool begins_as_image(StoredFile& file) try {
    return is_decodable(file.open_stream([](uint64_t /*bytes*/) {})->peek(sniff_bytes));
  } catch (const std::system_error& error) {
    throw cannot_read(file.label(), error.code());
  }

  std::vector<Found> sources_;
  std::vector<std::string> names_;
  const Storage& storage_;
  const Selection& selection_;
  size_t next_ = 0;
  std::unique_ptr<Feed> current_;
};

}  // namespace

bool is_folder(const Source& source) {
  std::error_code missing;
  return fs::is_directory(source.location, missing);
}

bool is_stream(const Source& source) {
  std::error_code missing;
  return source.pipe || source.location == "-" || fs::is_other(source.location, missing);
}

std::vector<std::string> source_names(const std::vector<Source>& sources, const AllowedRoots& roots) {
  std::vector<std::string> paths;
  for (const Source& source : sources) {
    const bool by_label = roots.is_set() || source.pipe || !is_folder(source);
    paths.push_back(by_label ? source.label : fs::canonical(source.location).string());
  }
  return distinct_names(paths);
}

bool Selection::wants(std::string_view path) const {
  if (Description::is_name(path)) return !filter.excludes(path);  // It describes whatever is included.
  return filter.is_empty() || (is_archive_name(path) ? filter.may_take_from(path) : filter.takes(path));
}

bool Selection::owns(std::string_view path) const {
  if (shard.count == 1 || splits_source || is_table_name(path)) return true;
  const std::string_view image = image_of_sidecar(path);
  return owns_piece(image.empty() ? path : image, 0);
}

bool Selection::owns_piece(std::string_view path, uint64_t piece) const {
  return (hash_of_path(path) % shard.count + piece) % shard.count == shard.index;
}

bool splits_source(const ScanRequest& request) {
  if (request.options.shard.value_or(Shard()).count == 1 || request.sources.size() != 1 ||
      !request.options.list.empty())
    return false;
  const std::string& location = request.sources[0].location;
  std::error_code missing;
  return is_container_name(location) && !is_table_name(location) && fs::is_regular_file(location, missing);
}

std::optional<Item> store_item(std::unique_ptr<StoredFile> store, std::string path, size_t within_at,
                               const Selection& selection) {
  if (path.empty()) {  // It is the only source, and is named as a single file would be.
    const std::string& label = store->label();
    path = name_in(std::string_view(label).substr(0, label.find_last_not_of('/') + 1));
    within_at = path.size() + 1;
  }
  Item item{std::move(path), within_at, std::move(store), Claim::container};
  const bool is_taken = item.within().empty() || selection.wants(item.within());
  return is_taken && selection.owns(item.image_path()) ? std::optional(std::move(item)) : std::nullopt;
}

std::unique_ptr<Feed> walk(const Source& folder, const std::string& path, size_t within_at, const Storage& storage,
                           const Selection& selection) {
  return (is_s3(folder.location) ? walk_s3 : walk_folder)(folder, path, within_at, storage, selection);
}

std::unique_ptr<Feed> list_sources(const std::vector<Source>& sources, const std::optional<FileList>& list,
                                   const Storage& storage, const Selection& selection) {
  // A mistyped last source should not come to light after an hour.
  std::vector<Found> found;
  found.reserve(sources.size());
  for (const Source& source : sources) found.push_back(find(source, storage.roots));
  if (!list)
    return std::make_unique<SourcesFeed>(std::move(found), source_names(sources, storage.roots), storage, selection);

  find(list->file, storage.roots);
  const auto holds_paths = [](const Found& one) {
    return one.type == fs::file_type::directory ||
           (one.type == fs::file_type::regular && is_container_name(one.source.location));
  };
  if (found.size() > 1 || !std::ranges::all_of(found, holds_paths)) {
    throw Error(Failure::usage, "a list takes one folder or archive as its source, or no source");
  }
  const auto source = sources.empty() ? std::nullopt : std::optional(sources[0]);
  return std::make_unique<SourcesFeed>(read_file_list(*list, source, storage, selection), storage, selection);
}

}  // namespace pixstat::inline dataset
