#include "core/dataset/container_feed.hpp"

#include <fmt/format.h>

#include <deque>

#include "core/base/blockers.hpp"
#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/shortage.hpp"
#include "core/base/text.hpp"
#include "core/dataset/archive_links.hpp"
#include "core/dataset/named_file.hpp"
#include "core/dataset/sampler.hpp"
#include "core/formats/chunked/zarr.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/sidecars.hpp"
#include "core/formats/tables/table.hpp"
#include "core/formats/volumes/detached.hpp"
#include "core/layout/description.hpp"

namespace pixstat::inline dataset {
namespace {

/// A file that is named like a data file is kept up to this size, in case its header comes next.
constexpr uint64_t max_kept_data_bytes = uint64_t{256} << 20;

Error broken_container(std::string_view within, const std::string& label, const BrokenContainer& error) {
  throw_if_allocation_failed();
  return blocked_by(within, fmt::format("{} {}; download or pack it again, or leave it out", label, error.what()));
}

class ContainerFeed : public Feed {
 public:
  ContainerFeed(const Item& top, Stream& stream, const Selection& selection, const ReadOptions& options,
                ArchiveSidecars* sidecars)
      : top_(top),
        stream_(stream),
        selection_(selection),
        options_(options),
        sidecars_(sidecars != nullptr ? *sidecars : own_sidecars_) {}
  ContainerFeed(const ContainerFeed&) = delete;
  ContainerFeed& operator=(const ContainerFeed&) = delete;
  ~ContainerFeed() override {
    while (!levels_.empty()) levels_.pop_back();  // Each reads from the one before it.
  }

  std::optional<Item> next() override try {
    if (!std::exchange(opened_, true)) enter(top_.path, stream_);
    while (ready_.empty() && !levels_.empty()) {
      if (auto entry = levels_.back().reader->next()) {
        visit(std::move(*entry));
      } else {
        leave();
      }
    }
    if (ready_.empty()) return std::nullopt;
    Item item = std::move(ready_.front());
    ready_.pop_front();
    item.is_foreign = is_foreign(item);
    if (item.is_foreign) item.content = Skipped();
    return item;
  } catch (const BrokenContainer& error) {
    throw broken_container(top_.within(), label_of(levels_.empty() ? top_.path : levels_.back().path), error);
  }

 private:
  using Loaded = std::variant<SharedBytes, Rejected>;

  struct Level {
    std::string path;
    std::unique_ptr<Reader> reader;
    ArchiveLinks links;
    bool in_second_pass = false;
  };

  /// The path below the top-level container, after that one's name as the user knows it.
  std::string label_of(std::string_view path) const {
    path.remove_prefix(top_.path.size());
    if (path.starts_with('/')) path.remove_prefix(1);
    return printable(join_path(top_.file()->label(), path));
  }

  std::string within(const std::string& path) const { return path.substr(std::min(top_.within_at, path.size())); }

  /// Every shard follows a split container in the same way, and only then drops what is another's.
  bool is_foreign(const Item& item) const { return selection_.splits_source && !selection_.owns_piece(item.path, 0); }

  void enter(const std::string& path, Stream& stream) {
    levels_.push_back({path});
    if (levels_.size() > limits::container_nesting) {
      throw BrokenContainer(
          fmt::format("lies inside {} other containers, which is too deep", limits::container_nesting));
    }
    const bool is_top = levels_.size() == 1;
    const bool is_repeat = (top_.is_found || !is_top) && is_transform_cache_name(path);
    auto& reader = levels_.back().reader;
    reader = is_repeat ? only({"", Skipped{"cached transform"}}) : open_reader(stream, path, options_);

    const bool is_split = is_top && is_table_name(path);
    Demand demand{
        [this, is_split](uint64_t piece) { return !is_split || selection_.owns_piece(top_.image_path(), piece); }};
    if (selection_.sampler != nullptr)
      demand.decodes = [this](std::string_view name) { return !item_named(name).unsampled; };
    if (!reader->narrow(demand) && !demand.lists(0)) levels_.pop_back();
  }

  void leave() {
    Level& level = levels_.back();
    if (!level.links.empty() && !std::exchange(level.in_second_pass, true)) {
      level.links.resolve();
      if (levels_.size() == 1 && stream_.seekable_size()) {
        level.reader.reset();
        stream_.seek(0);
        level.reader = open_reader(stream_, level.path, options_);
        return;
      }
    }
    for (const std::string& name : level.links.take_all()) {
      give(item_named(name),
           Rejected{
               ProblemKind::unreadable,
               "it is a link whose target is not a file of the archive, or has already passed in a pipe or an inner "
               "archive; pack with tar --dereference --hard-dereference"});
    }
    if (levels_.size() == 1) release_kept();
    release_image();
    if (levels_.size() == 1 && !sidecars_.is_second_reading()) note_late_sidecars();
    if (levels_.size() == 1) reject_lone_headers();
    levels_.pop_back();
  }

  void reject_lone_headers() {
    for (const std::string& path : sidecars_.headers().waiting()) {
      give(header_item(path),
           Rejected{ProblemKind::unreadable,
                    "its data file is missing from the archive, is a link, or has already passed in a pipe; scan the "
                    "archive as a file, or pack each header before its data file"});
    }
  }

  Item header_item(const std::string& path) const {
    Item item{path, top_.within_at};
    item.source_index = top_.source_index;
    item.claim = Claim::image;
    if (selection_.sampler != nullptr) selection_.sampler->mark(item);
    return item;
  }

  void note_late_sidecars() {
    for (const std::string& path : sidecars_.waiting()) {
      Item item{path, top_.within_at};
      item.source_index = top_.source_index;
      give(std::move(item), Skipped{"", Note::sidecar_late});
    }
  }

  void release_image() {
    if (!held_image_) return;
    sidecars_.attach_to(*held_image_);
    ready_.push_back(std::move(*held_image_));
    held_image_.reset();
  }

  /// The globs are asked about its image.
  bool wants_as_sidecar(const Item& item) const {
    const std::string_view image = image_of_sidecar(item.within());
    return !image.empty() && selection_.wants(image);
  }

  bool wants(const Item& item, std::string_view name) const {
    return !is_ignored(name) && (selection_.wants(item.within()) || wants_as_sidecar(item));
  }

  Item item_named(std::string_view name) const {
    Item item{join_path(levels_.back().path, name), top_.within_at};
    item.source_index = top_.source_index;
    if (levels_.size() > 1 && is_array_name(levels_.back().path)) item.numpy_path_length = levels_.back().path.size();
    if (selection_.sampler != nullptr) selection_.sampler->mark(item);
    return item;
  }

  void give(Item item, decltype(Item::content) content) {
    if (auto* const ambiguous = std::get_if<AmbiguousInput>(std::get_if<Verdict>(&content)))
      *ambiguous = {label_of(item.path) + ' ' + ambiguous->message, ambiguous->answers, within(levels_.back().path)};
    if (item.path.empty()) item.path = "-";
    item.content = std::move(content);
    if (item.file() != nullptr) share_description(item);
    if (item.file() != nullptr && !sidecars_of(item.path).empty()) {
      release_image();
      held_image_ = std::move(item);
      return;
    }
    if (!is_sidecar_name(item.path)) release_image();
    ready_.push_back(std::move(item));
  }

  void visit(Entry entry) {
    if (levels_.back().in_second_pass) return visit_link_target(entry);
    std::visit([&](auto& content) { visit(entry.name, std::move(content)); }, entry.content);
  }

  /// Units and verdicts from files of arrays or records, which the globs took or left whole.
  template <class Content>
  void visit(const std::string& name, Content content) {
    if (is_archive_name(top_.path) || takes_whole_file()) give(item_named(name), std::move(content));
  }

  /// Only a source that is itself such a file has not met the globs yet. They then see its name.
  bool takes_whole_file() const {
    return levels_.size() > 1 || !top_.within().empty() || top_.path.empty() ||
           selection_.filter.takes(name_in(top_.path));
  }

  void visit(const std::string& name, const MemberFile& file) {
    Item item = item_named(name);
    if (is_zarr_marker(name_in(name)) && !is_ignored(folder_of(name)) && selection_.wants(item.within())) {
      return give(std::move(item), Rejected{ProblemKind::unsupported,
                                            "a Zarr store is read only from a folder or S3, not from an archive or an "
                                            "upload; unpack it, and scan it where it lies"});
    }
    const bool is_whole = name.empty();  // Not a container after all, or just one compressed file.
    if (file.size) sidecars_.headers().offer(item.path, *file.size);
    if (sidecars_.headers().awaits(item.path)) return visit_data_file(std::move(item), file, name);
    if (is_whole ? !takes_whole_file() : !wants(item, name)) return;
    if (is_header_name(name) && file.size.value_or(0) <= max_volume_header_bytes)
      return visit_header(std::move(item), load(file, name));
    if (!is_whole &&
        (is_container_name(name) || may_hold_rows(name, options_) || begins_as_container(*file.stream, name)))
      return enter(item.path, *file.stream);

    if (may_be_kept(file, name)) return visit_data_file(std::move(item), file, name);
    if (item.path.empty() || is_image_name(without_compression(item.path))) item.claim = Claim::image;
    if (item.claim == Claim::nothing || is_whole || is_sidecar_name(name))
      return give_file(std::move(item), load(file, name));
    if (item.unsampled || is_foreign(item)) return give_file(std::move(item), std::make_shared<MemorySource>(Bytes()));
    MemberLoader loader = file.defer ? file.defer() : nullptr;
    loader ? give_deferred(std::move(item), std::move(loader)) : give_file(std::move(item), load(file, name));
  }

  void give_deferred(Item item, MemberLoader loader) {
    give(std::move(item), deferred_file([loader = std::move(loader), within = std::string(top_.within()),
                                         label = label_of(levels_.back().path)] {
           try {
             return loader();
           } catch (const BrokenContainer& error) {
             throw broken_container(within, label, error);
           }
         }));
  }

  void visit(const std::string& name, MemberLink link) {
    Item item = item_named(name);
    if (!wants(item, name)) return;
    if (link.target == name) return;  // How tar stores a file that it was given twice.
    if (is_container_name(name) && !is_numpy_name(name)) {
      throw BrokenContainer(fmt::format("holds {} only as a link", printable(name)));
    }
    if (!might_be_image(name) && !is_numpy_name(name) && !wants_as_sidecar(item))
      return give(std::move(item), skipped_file(name));
    levels_.back().links.add(name, std::move(link.target));
  }

  void visit(const std::string& name, const NamedFile& named) {
    if (!takes_whole_file()) return;
    Item item = item_named(name);
    rows_.follow(named, levels_.size() == 1, item);
    release_image();
    ready_.push_back(std::move(item));
  }

  void visit_link_target(const Entry& entry) {
    const auto* const file = std::get_if<MemberFile>(&entry.content);
    if (file == nullptr || is_numpy_name(entry.name)) return;
    const std::vector<std::string> names = levels_.back().links.take_links_to(entry.name);
    if (names.empty()) return;

    const Loaded content = load(*file, is_sidecar_name(names.front()) ? names.front() : entry.name);
    for (const std::string& name : names) {
      Item item = item_named(name);
      if (is_image_name(name)) item.claim = Claim::image;
      give_file(std::move(item), content);
    }
  }

  void visit_header(Item item, const Loaded& content) {
    ArchiveHeaders& headers = sidecars_.headers();
    if (headers.is_carried_over(item.path)) return;
    const auto* const bytes = std::get_if<SharedBytes>(&content);
    auto names = bytes != nullptr ? data_names_of(item.path, **bytes) : std::vector<std::string>();
    item.claim = Claim::image;
    if (names.empty()) return give_file(std::move(item), content);
    headers.add({item.path, *bytes, std::move(names), data_bytes_of(**bytes)});
    if (!headers.awaits(kept_.path)) return;
    give_headers_of(kept_.path, kept_.content);
    if (kept_.item) give(*std::exchange(kept_.item, std::nullopt), skipped_data_file());
  }

  static bool may_be_kept(const MemberFile& file, std::string_view name) {
    return has_data_ending(name) && file.size.value_or(UINT64_MAX) <= max_kept_data_bytes;
  }

  void visit_data_file(Item item, const MemberFile& file, const std::string& name) {
    const Loaded content = load(file, name, true);
    if (may_be_kept(file, name)) {
      release_kept();
      kept_ = {item.path, content};
    }
    if (!sidecars_.headers().awaits(item.path)) {
      kept_.item = std::move(item);
      return;
    }
    give_headers_of(item.path, content);
    if (wants(item, name)) give(std::move(item), skipped_data_file());
  }

  void release_kept() {
    if (kept_.item) give_file(*std::exchange(kept_.item, std::nullopt), kept_.content);
  }

  void give_headers_of(const std::string& data_path, const Loaded& data) {
    const auto* const bytes = std::get_if<SharedBytes>(&data);
    for (const ArchiveHeaders::Header& header : sidecars_.headers().take(data_path)) {
      bytes != nullptr ? give(header_item(header.path), header.joined(data_path, *bytes))
                       : give(header_item(header.path), std::get<Rejected>(data));
    }
  }

  /// A dataset.json may say how to read the volumes that follow it, in its folder and in those directly below.
  void share_description(const Item& item) {
    if (Description::is_name(item.path)) description_ = {item.path, item.file()->open(nullptr)};
    if (!description_.second) return;
    const std::string_view folder = folder_of(description_.first);
    if (folder == folder_of(item.path)) {
      item.file()->set_sibling("dataset.json", memory_file(description_.second));
    } else if (folder == folder_of(folder_of(item.path))) {
      item.file()->set_sibling("../dataset.json", memory_file(description_.second));
    }
  }

  void give_file(Item item, const Loaded& content) {
    const auto* const bytes = std::get_if<SharedBytes>(&content);
    if (wants_as_sidecar(item) && bytes != nullptr) {
      sidecars_.add(item.path, *bytes);
      if (!selection_.wants(item.within())) return;
    }
    bytes != nullptr ? give(std::move(item), memory_file(*bytes)) : give(std::move(item), std::get<Rejected>(content));
  }

  static Loaded load(const MemberFile& file, std::string_view name, bool is_data = false) try {
    return read_member(file, is_data || is_sidecar_name(name) ||
                                 (Description::is_name(name) && file.size.value_or(0) <= limits::description_bytes));
  } catch (const BadImage& error) {
    throw_if_allocation_failed();
    return Rejected{error.kind(), error.what()};
  } catch (const std::bad_alloc&) {
    throw_if_memory_is_short();
    return Rejected{ProblemKind::too_large, "there is not enough memory for it"};
  }

  const Item& top_;
  Stream& stream_;
  const Selection& selection_;
  const ReadOptions& options_;
  RowFollower rows_{top_, selection_.filter};
  ArchiveSidecars own_sidecars_;
  ArchiveSidecars& sidecars_;
  /// An image waits for the next one, since its sidecars usually follow it.
  std::optional<Item> held_image_;
  /// The last file that may be a data file. Its item waits until it is known whether it is one.
  struct {
    std::string path;
    Loaded content;
    std::optional<Item> item;
  } kept_;
  /// The last dataset.json, with its path.
  std::pair<std::string, SharedBytes> description_;
  bool opened_ = false;
  std::vector<Level> levels_;
  std::deque<Item> ready_;
};

}  // namespace

std::unique_ptr<Feed> read_container(const Item& container, Stream& stream, const Selection& selection,
                                     const ReadOptions& options, ArchiveSidecars* sidecars) {
  return std::make_unique<ContainerFeed>(container, stream, selection, options, sidecars);
}

}  // namespace pixstat::inline dataset
