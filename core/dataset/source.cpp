#include "core/dataset/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/fingerprint.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/dataset/file_list.hpp"
#include "core/dataset/folder.hpp"
#include "core/dataset/s3_feed.hpp"
#include "core/storage/s3_client.hpp"

namespace pixstat {
namespace {

namespace fs = std::filesystem;

struct Found {
  Source source;
  fs::file_type type;
};

Found find(const Source& source, const AllowedRoots& fence) {
  if (source.location == "-" || source.pipe) return {source, fs::file_type::fifo};
  if (is_s3(source.location)) {
    s3_place(source.location, source.label);
    return {source, fs::file_type::directory};
  }
  fence.check(source.location, source.label);
  std::error_code error;
  const fs::file_type type = fs::status(source.location, error).type();
  if (type == fs::file_type::not_found) {
    throw Error(Failure::not_found, fmt::format("{} does not exist", printable(source.label)));
  }
  if (error) throw cannot_read(source.label, error);
  if (fence.is_set() && type != fs::file_type::regular && type != fs::file_type::directory) {
    throw Error(Failure::data, fmt::format("{} is neither a file nor a folder", printable(source.label)));
  }
  return {source, type};
}

class SourcesFeed : public Feed {
 public:
  SourcesFeed(std::vector<Found> sources, std::vector<std::string> names, const Reading& reading)
      : sources_(std::move(sources)), names_(std::move(names)), reading_(reading) {}

  std::optional<Item> next() override {
    std::optional<Item> item = next_of_any();
    if (item) item->source_index = next_ - 1;
    return item;
  }

 private:
  std::optional<Item> next_of_any() {
    for (;;) {
      if (auto item = folder_ ? folder_->next() : std::nullopt) return item;
      folder_.reset();
      if (next_ == sources_.size()) return std::nullopt;
      if (auto item = open(sources_[next_++])) return item;
    }
  }

  std::optional<Item> open(const Found& found) {
    const Source& source = found.source;
    if (found.type == fs::file_type::directory) {
      // Among several folders, each one's name tells its files from the others'.
      const std::string name = sources_.size() > 1 ? names_[next_ - 1] : "";
      folder_ = is_s3(source.location) ? walk_s3(source, next_ - 1, name, reading_)
                                       : walk_folder(source, name, name.empty() ? 0 : name.size() + 1, reading_);
      return std::nullopt;
    }
    if (source.pipe) {
      const std::string& name = source.location;
      return Item{name, name.empty() ? 0 : name.size() + 1, TopContainer{"", source.label, true, source.pipe.get()}};
    }
    const bool regular = found.type == fs::file_type::regular;
    const std::string name(regular ? name_in(source.location) : "");
    if (!reading_.owns(name)) return std::nullopt;
    const std::string path = regular ? join_path(folder_of(names_[next_ - 1]), name) : "";
    if (regular && (reading_.is_image_name(name) || holds_image(source))) {
      return reading_.filter.takes(name)
                 ? std::optional(Item{path, path.size() - name.size(), DiskFile{source.location}})
                 : std::nullopt;
    }
    if (regular && reading_.filter.excludes(name)) return std::nullopt;
    const std::string label = source.location == "-" ? "standard input" : source.label;
    return Item{path, path.empty() ? 0 : path.size() + 1, TopContainer{source.location, label, true}};
  }

  bool holds_image(const Source& source) const try {
    const File file = File::open(source.location);
    reading_.fence.check(file, source.label);
    Buffer head(reading_.head_bytes);
    return reading_.is_decodable(head.bytes().first(file.read_at(0, head.writable())));
  } catch (const std::system_error& error) {
    throw cannot_read(source.label, error.code());
  }

  std::vector<Found> sources_;
  std::vector<std::string> names_;
  const Reading& reading_;
  size_t next_ = 0;
  std::unique_ptr<Feed> folder_;
};

}  // namespace

bool is_folder(const Source& source) {
  std::error_code missing;
  return fs::is_directory(source.location, missing);
}

bool has_s3(const std::vector<Source>& sources) {
  return std::any_of(sources.begin(), sources.end(), [](const Source& source) { return is_s3(source.location); });
}

std::vector<std::string> source_names(const std::vector<Source>& sources, const AllowedRoots& fence) {
  std::vector<std::string> paths;
  for (const Source& source : sources) {
    const bool by_label = fence.is_set() || source.pipe || !is_folder(source);
    paths.push_back(by_label ? source.label : fs::canonical(source.location).string());
  }
  return distinct_names(paths);
}

bool Reading::owns(std::string_view path) const {
  return shard_count == 1 || hash_of_path(path) % shard_count == shard_index;
}

std::optional<Unsampled> Reading::sift(const Item& image) const {
  if (!sieve) return std::nullopt;
  // Sources often have the same paths within them, which should not be drawn together.
  const uint64_t salt = image.source_index == 0 ? 0 : hash_of_path("", image.source_index);
  const uint64_t hash = hash_of_path(image.within(), sieve->seed ^ salt);
  return hash <= sieve->threshold ? std::nullopt : std::optional(Unsampled{hash});
}

bool Reading::might_be_image(std::string_view path) const {
  return extension_of(path).empty() || is_image_name(path);
}

std::unique_ptr<Feed> list_sources(const std::vector<Source>& sources, const std::optional<Source>& list,
                                   const Reading& reading) {
  // A mistyped last source should not come to light after an hour.
  std::vector<Found> found;
  found.reserve(sources.size());
  for (const Source& source : sources) found.push_back(find(source, reading.fence));
  if (!list) return std::make_unique<SourcesFeed>(std::move(found), source_names(sources, reading.fence), reading);

  find(*list, reading.fence);
  if (found.size() > 1 || (found.size() == 1 && found[0].type != fs::file_type::directory)) {
    throw Error(Failure::usage, "a list takes one folder as its source, or no source");
  }
  const Source beside{fs::path(list->label).parent_path(), fs::path(list->location).parent_path()};
  return read_file_list(*list, sources.empty() ? beside : sources[0], reading);
}

}  // namespace pixstat
