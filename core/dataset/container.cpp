#include "core/dataset/container.hpp"

#include <fmt/format.h>

#include <mutex>

#include "core/base/address.hpp"
#include "core/base/blockers.hpp"
#include "core/base/limits.hpp"
#include "core/base/overloaded.hpp"
#include "core/base/shortage.hpp"
#include "core/base/text.hpp"
#include "core/conventions/folders.hpp"
#include "core/dataset/named_file.hpp"
#include "core/dataset/row_facts.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/tables/table.hpp"

namespace pixstat::inline dataset {

/// The items of one container, which may lie in an archive. Those of the containers in it come in their places.
class Container::Level final : public Feed {
 public:
  /// A level reads `stream`, or else the content of `item`. `outer` is null at the top.
  Level(Container& top, Level* outer, Item item, Stream* stream)
      : top_(top),
        outer_(outer),
        item_(std::move(item)),
        stream_(stream),
        depth_(outer != nullptr ? outer->depth_ + 1 : 1) {}

  std::optional<Item> next() override try {
    if (!std::exchange(is_open_, true)) open();
    for (;;) {
      if (auto item = inner_ ? inner_->next() : std::nullopt) return item;
      inner_.reset();
      if (std::optional<Item> item = members_.next()) {
        if (!is_container(*item)) return item;
        if (selection().lists(item->id)) inner_ = std::make_unique<Level>(top_, this, std::move(*item), nullptr);
      } else if (!reader_ && !ahead_) {
        return std::nullopt;
      } else if (auto found = read_entry()) {
        return found;
      }
    }
  } catch (const BrokenContainer& damage) {
    throw top_.broken(id().path, damage);
  }

  /// Only the top level gives runs, since it alone outlives them.
  std::optional<Run<Item>> next_run(size_t wanted) override try {
    if (!reader_ || inner_ || ahead_ || is_fetching_) return std::nullopt;
    auto entries = reader_->next_run(wanted, [this](std::string_view name) { return members_.add_if_alike(name); });
    if (!entries) return std::nullopt;
    return Run<Item>{entries->size, [this, make = std::move(entries->make), meets = reader_->takes_conditions] {
                       return items_of(make, meets);
                     }};
  } catch (const BrokenContainer& damage) {
    throw top_.broken(id().path, damage);
  }

 private:
  /// Any thread may call it.
  std::vector<Item> items_of(const std::function<std::vector<Entry>()>& make, bool meets_conditions) try {
    std::vector<Entry> entries = make();
    std::vector<Item> items;
    items.reserve(entries.size());
    for (Entry& entry : entries) {
      if (const auto* const member = std::get_if<MemberFile>(&entry.content)) {
        items.push_back({id().file_in(entry.name), deferred_file(member->defer()), Claim::image});
        continue;
      }
      Item& item =
          items.emplace_back(Item{.id = id_of(entry), .piece = entry.piece, .meets_conditions = meets_conditions});
      if (auto* const unit = std::get_if<std::unique_ptr<Unit>>(&entry.content)) item.content = std::move(*unit);
      if (auto* const unread = std::get_if<Unread>(&entry.content)) item.content = std::move(*unread);
      if (const auto* const row = std::get_if<NamedFile>(&entry.content)) follow(*row, item);
    }
    return items;
  } catch (const BrokenContainer& damage) {
    throw top_.broken(id().path, damage);
  }

  void follow(const NamedFile& row, Item& item) {
    const std::lock_guard lock(rows_mutex_);
    top_.depends_on_other_files_ = true;
    rows_.follow(row, item);
  }

  const UnitId& id() const { return item_.id; }
  const Selection& selection() const { return top_.selection_; }
  const ReadOptions& options() const { return options_; }

  bool is_container(const Item& item) const {
    return item.claim == Claim::container || (item.claim == Claim::nothing && item.file() != nullptr &&
                                              holds_units(*item.file(), item.id.path, options()));
  }

  void open() {
    if (depth_ > limits::container_nesting)
      throw BrokenContainer(fmt::format("is inside {} other containers, which is too deep", limits::container_nesting));
    is_undecided_ = top_.is_undecided(id().member(""));
    if (outer_ != nullptr && is_transform_cache_name(id().path)) {
      ahead_ = {"", skipped_transform_cache()};
    } else if (is_undecided_ && is_container_name(id().path) && top_.has_images(folder_of(id().path))) {
      ahead_ = {"", array_beside_images(id().path)};
    } else {
      reader_ = open_content();
      reader_->narrow(demand());
    }
  }

  std::unique_ptr<Reader> open_content() try {
    if (const auto* const store = std::get_if<FolderContainer>(&item_.content)) {
      const auto folder =
          outer_ == nullptr ? top_.folder_ : std::make_shared<StoredFolder>(*item_.folder, top_.on_read_);
      return open_folder_reader(*store->format, folder, id().path, options());
    }
    if (stream_ == nullptr) stream_ = (own_stream_ = item_.file()->open_stream(nullptr)).get();
    return open_reader(*stream_, id().path, options());
  } catch (const BadImage& error) {
    if (outer_ == nullptr) throw;
    return only({"", Failed{error.kind(), error.what()}});
  }

  Demand demand() const {
    // A list's members are missed unless every piece is listed.
    Demand demand{[this, any = id().member("")](uint64_t piece) {
      return selection().part.members || selection().owns(any, piece);
    }};
    if (selection().sampler != nullptr || selection().part.members)
      demand.decodes = [this](const Entry& entry) { return selection().may_decode(id_of(entry)); };
    return demand;
  }

  std::optional<Item> read_entry() {
    std::optional<Entry> entry = ahead_ ? std::exchange(ahead_, std::nullopt) : reader_->next();
    if (!entry) return end_reading();
    if (std::exchange(is_undecided_, false) && reader_) return announce_array(*entry);
    const Overloaded visit{[&](MemberFile& file) { return visit_file(entry->name, file); },
                           [&](MemberLink& link) {
                             if (!is_fetching_) members_.add(entry->name, link);
                             return std::optional<Item>();
                           },
                           [&](NamedFile& row) { return visit_row(*entry, row); },
                           [&](auto& content) { return item_of(*entry, std::move(content)); }};
    return std::visit(visit, entry->content);
  }

  /// An array in an archive begins with what is recorded of it if its folder has images.
  Item announce_array(Entry& first) {
    const bool is_skipped = std::get_if<Skipped>(std::get_if<Unread>(&first.content)) != nullptr;
    if (is_skipped && !is_container_name(id().path)) {  // It is a CSV of something else.
      reader_.reset();
      return {id(), std::get<Unread>(std::move(first.content))};
    }
    ahead_ = std::move(first);
    return {id().member(""), array_beside_images(id().path)};
  }

  std::optional<Item> end_reading() {
    reader_.reset();
    if (!std::exchange(is_fetching_, true) && members_.misses_members() && stream_->seekable_size()) {
      stream_->seek(0);
      reader_ = open_reader(*stream_, id().path, options());
    } else {
      members_.finish();
    }
    return std::nullopt;
  }

  /// Globs take or leave a file of arrays or records as a whole. Only a source has not met them yet.
  bool takes_whole_file() const {
    return outer_ != nullptr || selection().filter.is_empty() || !id().within().empty() || id().path.empty() ||
           is_archive_name(id().path) || selection().takes(name_in(id().path));
  }

  UnitId id_of(const Entry& entry) const {
    UnitId member = id().member(entry.name);
    if (member.path.empty()) member.path = "-";
    member.facts = joined_facts(member.facts, entry.facts);
    return member;
  }

  std::optional<Item> item_of(const Entry& entry, decltype(Item::content) content) {
    if (is_fetching_ || !takes_whole_file()) return std::nullopt;
    Item item{.id = id_of(entry), .content = std::move(content), .piece = entry.piece};
    item.meets_conditions = reader_ && reader_->takes_conditions;
    if (auto* const question = std::get_if<AmbiguousInput>(std::get_if<Unread>(&item.content))) {
      question->message = top_.label_of(id().member(entry.name).path) + ' ' + question->message;
      question->file = id().within();
      question->is_repeated = !asked_.insert(question->topic()).second;
    }
    return item;
  }

  std::optional<Item> visit_file(const std::string& name, const MemberFile& file) {
    if (file.is_whole) {
      std::optional<Item> item = item_of({}, Shelf::take(file, false)());
      if (item && (id().path.empty() || is_image_name(without_compression(id().path)))) item->claim = Claim::image;
      return item;
    }
    if (is_fetching_) {
      members_.fetch(name, file);
    } else if (members_.add(name, file)) {
      inner_ = std::make_unique<Level>(top_, this, Item{id().file_in(name)}, file.stream);
    }
    return std::nullopt;
  }

  std::optional<Item> visit_row(const Entry& entry, const NamedFile& row) {
    std::optional<Item> item = item_of(entry, Unread());
    if (!item) return std::nullopt;
    if (outer_ == nullptr || is_address(row.path)) {
      follow(row, *item);
      return item;
    }
    const std::string_view table =
        std::string_view(id().path).substr(outer_->id().path.size() + (outer_->id().path.empty() ? 0 : 1));
    outer_->members_.add_row(std::move(*item),
                             normal_path(place_in({"", std::string(folder_of(table))}, row.path).location));
    return std::nullopt;
  }

  Container& top_;
  Level* outer_;
  Item item_;
  const ReadOptions options_ = left_to_file(selection().reading_of(id()), id());
  std::unique_ptr<Stream> own_stream_;
  Stream* stream_;
  size_t depth_;
  bool is_open_ = false;
  bool is_undecided_ = false;
  /// The archive is being read again, only for the members that others need.
  bool is_fetching_ = false;
  /// The topics of this file's questions.
  std::set<std::string> asked_;
  std::mutex rows_mutex_;
  RowFollower rows_{top_.item_, selection()};
  ArchiveMembers members_{id(), outer_ != nullptr ? &outer_->members_ : nullptr, selection(), top_.findings_};
  std::unique_ptr<Reader> reader_;
  std::optional<Entry> ahead_;
  /// The inner level reads from `reader_`, and so must go first.
  std::unique_ptr<Level> inner_;
};

Container::Container(const Item& item, const Selection& selection, const StoredFile::OnRead& on_read)
    : item_(item), selection_(selection.inside(item)), on_read_(on_read) {
  if (item.file() == nullptr) {
    folder_ = std::make_shared<StoredFolder>(*item.folder, on_read);
    return;
  }
  stream_ = item.file()->open_stream(on_read);
  findings_.files.neighbours = Neighbours::of(item);
  // A server's stream fetches far ahead, and a shard or a sample may need nothing from a table's start.
  if (SharedBytes table = is_table_name(item.id.path) ? stream_->whole_file() : nullptr)
    stream_ = range_stream(std::move(table));
}

std::unique_ptr<Feed> Container::read() {
  findings_.can_be_read_again = size() > 0;
  KnownFiles& files = findings_.files;
  files = {.neighbours = std::move(files.neighbours),
           .compares_content = files.has_namesakes || !findings_.can_be_read_again || selection_.reading.seeks_labels};
  if (std::exchange(was_read_, true)) stream_->seek(0);
  Item own{item_.id};
  if (folder_) own.content = std::get<FolderContainer>(item_.content);
  return selected(std::make_unique<Level>(*this, nullptr, std::move(own), stream_.get()), selection_, item_.id);
}

bool Container::is_undecided(const UnitId& id) const {
  return id.is_member() && id.file_size > item_.id.path.size() && !selection_.part.members && is_array_name(id.file());
}

/// The path in it, after its name as the user knows it.
std::string Container::label_of(std::string_view path) const {
  path.remove_prefix(item_.id.path.size());
  if (path.starts_with('/')) path.remove_prefix(1);
  return printable(join_path(item_.label(), path));
}

Error Container::broken(std::string_view path, const BrokenContainer& damage) const {
  throw_if_allocation_failed();
  return blocked_by(item_.id.within(),
                    fmt::format("{} {}; download or pack it again, or leave it out", label_of(path), damage.what()));
}

}  // namespace pixstat::inline dataset
