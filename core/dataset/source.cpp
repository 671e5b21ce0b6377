#include "core/dataset/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/dataset/lists/file_list.hpp"
#include "core/dataset/lists/yolo.hpp"
#include "core/dataset/reach.hpp"
#include "core/dataset/walker.hpp"
#include "core/formats/registry.hpp"
#include "core/fs/location.hpp"
#include "core/fs/pipe.hpp"

namespace pixstat::inline dataset {
namespace {

/// Throws Error for a source that cannot be scanned. Only a walk finds out what is at an address.
void check_source(const Source& source, const Storage& storage) {
  if (is_yolo_name(source.location) && source.pipe)
    throw Error(
        Failure::usage,
        "a YAML file only names other files, so it cannot be uploaded; give the folder of the training images instead");
  if (source.location == "-" || source.pipe) return;
  if (is_address(source.location)) {
    storage.tree_of(source);
    return;
  }
  const FileType type = storage.tree_of(source)->type_at(source);
  if (type == FileType::missing || type == FileType::link) {
    std::error_code error;
    if (std::filesystem::status(source.location, error).type() != std::filesystem::file_type::not_found)
      throw cannot_read(source.label, error);
    throw storage.tree_of(source)->absence_of(source);
  }
  if (storage.roots.is_set() && type == FileType::other)
    throw Error(Failure::data, fmt::format("{} is neither a file nor a folder", printable(source.label)));
}

bool begins_as_image(StoredFile& file) try {
  return is_decodable(file.open_stream([](uint64_t /*bytes*/) {})->peek(sniff_bytes));
} catch (const std::system_error& error) {
  throw cannot_read(file.label(), error.code());
}

class SourcesFeed final : public Feed {
 public:
  SourcesFeed(std::vector<Source> sources, const Storage& storage, const Selection& selection)
      : sources_(std::move(sources)),
        names_(source_names(sources_, storage.roots)),
        storage_(storage),
        selection_(selection),
        reach_(std::make_shared<Reach>(sources_, names_, storage, selection)) {}

  std::optional<Item> next() override {
    for (;;) {
      if (auto item = current_ ? current_->next() : std::nullopt) {
        // A store that is the only source is named as a file would be.
        if (item->id.path.empty() && item->file() == nullptr) item->id = UnitId::of_source(plain_name(sources_[0]), 0);
        place_among_sources(*item, is_named_, last_folder_);
        return item;
      }
      if (next_ == sources_.size()) return std::nullopt;
      current_ = open(next_++);
    }
  }

  std::optional<Run<Item>> next_run(size_t wanted) override {
    if (!current_) return std::nullopt;
    return changed_by(current_->next_run(wanted), [this, last_folder = Reach::LastFolder()](Item& item) mutable {
      place_among_sources(item, /*is_named=*/false, last_folder);
    });
  }

 private:
  void place_among_sources(Item& item, bool is_named, Reach::LastFolder& last_folder) const {
    if (reach_->is_in_other_source(item, is_named, last_folder))
      selection_.skip(item, {"repeated file (another source has it too)"});
    item.part.reach = reach_;
  }

  std::unique_ptr<Feed> open(size_t number) {
    const Source& source = sources_[number];
    is_named_ = false;
    if (is_stream(source))
      return feed_of_one(item_of_source(source, source.pipe ? source.location : "", number, storage_));
    // Among several folders, each one's name tells its files from the others'.
    UnitId top = UnitId::of_source(sources_.size() > 1 ? names_[number] : "", number);
    const auto tree = storage_.tree_of(source)->for_walk(source);
    const FileType type = type_of_source(tree, source);
    if (type == FileType::folder) return walk(*tree, source, std::move(top), selection_);
    if (is_yolo_name(source.location)) return read_yolo_split(source, top, storage_, selection_);

    const std::string name = is_address(source.label) ? plain_name(source) : std::string(name_in(source.location));
    Item item = item_of_source(source, join_path(folder_of(names_[number]), name), number, storage_);
    const bool is_taken = item.claim == Claim::image ? selection_.takes(name) : !selection_.filter.excludes(name);
    if (!is_taken) selection_.pass_over(item);
    is_named_ = true;
    return feed_of_one(is_taken ? std::optional(std::move(item)) : std::nullopt);
  }

  std::vector<Source> sources_;
  std::vector<std::string> names_;
  const Storage& storage_;
  const Selection& selection_;
  std::shared_ptr<Reach> reach_;
  size_t next_ = 0;
  /// The current source is one file.
  bool is_named_ = false;
  Reach::LastFolder last_folder_;
  std::unique_ptr<Feed> current_;
};

}  // namespace

FileType type_of_source(const std::shared_ptr<const Tree>& tree, const Source& source) {
  const FileType type = tree->type_at(source);
  if (type == FileType::file || (type != FileType::missing && tree->can_list())) return type;
  // Without listings, the only folder that can be read is a store, which its files show.
  if (tree->can_list() || format_of_folder({tree, source}) == nullptr) throw tree->absence_of(source);
  return FileType::folder;
}

std::string plain_name(const Source& source) {
  const std::string label = with_plain_names(source.label);
  return std::string(name_in(std::string_view(label).substr(0, label.find_last_not_of('/') + 1)));
}

Item item_of_source(const Source& source, const std::string& path, size_t number, const Storage& storage) {
  // The user named it, so its content alone says what it is.
  Item item{.id = UnitId::of_source(path, number), .claim = Claim::container};
  if (is_stream(source)) {
    const Source place{source.location == "-" ? "standard input" : source.label, source.location};
    item.content = source.pipe ? source.pipe->as_file(source.label, storage.stop) : storage.file_at(place, true);
    return item;
  }
  item.folder = std::make_shared<Folder>(Folder{storage.tree_of(source)->for_few_lookups(), folder_holding(source)});
  item.content = item.folder->tree->file(source);
  const Claim claim = claim_of(path);
  if (claim == Claim::image || (claim == Claim::nothing && begins_as_image(*item.file()))) {
    item.id.within_at = path.size() - name_in(path).size();
    item.claim = Claim::image;
  }
  return item;
}

bool is_folder(const Source& source) {
  std::error_code missing;
  return std::filesystem::is_directory(source.location, missing);
}

bool is_stream(const Source& source) {
  std::error_code missing;
  return source.pipe || source.location == "-" || std::filesystem::is_other(source.location, missing);
}

std::vector<std::string> source_names(const std::vector<Source>& sources, const AllowedRoots& roots) {
  std::vector<std::string> paths;
  for (const Source& source : sources) {
    const bool by_label = roots.is_set() || source.pipe || !is_folder(source);
    paths.push_back(by_label ? source.label : std::filesystem::canonical(source.location).string());
  }
  return distinct_names(paths);
}

std::unique_ptr<Feed> list_sources(const std::vector<Source>& sources, const std::optional<FileList>& list,
                                   const Storage& storage, const Selection& selection) {
  // A mistyped last source should not come to light after an hour.
  for (const Source& source : sources) check_source(source, storage);
  if (!list) return selected(std::make_unique<SourcesFeed>(sources, storage, selection), selection, {}, sources.size());

  check_source(list->file, storage);
  if (sources.size() > 1) throw Error(Failure::usage, "a list takes one source, or none");
  const auto source = sources.empty() ? std::nullopt : std::optional(sources[0]);
  return selected(read_file_list(*list, source, storage, selection), selection);
}

}  // namespace pixstat::inline dataset
