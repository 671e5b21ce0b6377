#include "core/dataset/container_feed.hpp"

#include <fmt/core.h>

#include <deque>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/dataset/archive_links.hpp"
#include "core/dataset/containers.hpp"

namespace pixstat {
namespace {

/// A member up to this size is read to its end even if it is no image, so that its checksum is verified.
constexpr uint64_t max_verified_bytes = uint64_t{64} << 20;

class ContainerFeed : public Feed {
 public:
  ContainerFeed(const Item& top, Stream& stream, const Reading& reading)
      : top_(top), stream_(stream), reading_(reading) {}
  ContainerFeed(const ContainerFeed&) = delete;
  ContainerFeed& operator=(const ContainerFeed&) = delete;
  ~ContainerFeed() override {
    while (!levels_.empty()) levels_.pop_back();  // Each reads from the one before it.
  }

  std::optional<Item> next() override try {
    if (!std::exchange(opened_, true)) enter(top_.path, stream_);
    while (ready_.empty() && !levels_.empty()) {
      if (auto member = levels_.back().container->next()) {
        visit(std::move(*member));
      } else {
        leave();
      }
    }
    if (ready_.empty()) return std::nullopt;
    Item item = std::move(ready_.front());
    ready_.pop_front();
    return item;
  } catch (const BrokenContainer& error) {
    throw Error(Failure::data, fmt::format("{} {}; download or pack it again, or leave it out",
                                           label_of(levels_.empty() ? top_.path : levels_.back().path), error.what()));
  }

 private:
  struct Level {
    std::string path;
    std::unique_ptr<Container> container;
    ArchiveLinks links;
    bool in_second_pass = false;
  };

  /// The path below the top-level container, after that one's name as the user knows it.
  std::string label_of(std::string_view path) const {
    path.remove_prefix(top_.path.size());
    if (path.starts_with('/')) path.remove_prefix(1);
    return printable(join_path(std::get<TopContainer>(top_.content).label, path));
  }

  void enter(const std::string& path, Stream& stream) {
    levels_.push_back({path});
    if (levels_.size() > limits::container_nesting) {
      throw BrokenContainer(
          fmt::format("lies inside {} other containers, which is too deep", limits::container_nesting));
    }
    levels_.back().container = open_container(stream, path, reading_);
  }

  void leave() {
    Level& level = levels_.back();
    if (!level.links.empty() && !std::exchange(level.in_second_pass, true)) {
      level.links.resolve();
      if (levels_.size() == 1 && stream_.seekable_size()) {
        level.container.reset();
        stream_.seek(0);
        level.container = open_container(stream_, level.path, reading_);
        return;
      }
    }
    for (const std::string& name : level.links.take_all()) {
      give(item_named(name),
           Rejected{ProblemKind::unreadable,
                    "it is a link whose target is no file of the archive, or has gone by in a pipe or an inner "
                    "archive; pack with tar --dereference --hard-dereference"});
    }
    levels_.pop_back();
  }

  Item item_named(std::string_view name) const {
    Item item{join_path(levels_.back().path, name), top_.within_at};
    item.source_index = top_.source_index;
    if (levels_.size() > 1 && is_numpy_name(levels_.back().path)) item.numpy_path_length = levels_.back().path.size();
    return item;
  }

  template <class Content>
  void give(Item item, Content content) {
    if constexpr (std::is_same_v<Content, AmbiguousInput>)
      content.message = label_of(item.path) + ' ' + content.message;
    if (item.path.empty()) item.path = "-";
    item.content = std::move(content);
    ready_.push_back(std::move(item));
  }

  void visit(Member member) {
    if (levels_.back().in_second_pass) return visit_link_target(member);
    std::visit([&](auto& content) { visit(member.name, std::move(content)); }, member.content);
  }

  /// Images and verdicts from files of arrays or records, which the globs took or left whole.
  template <class Content>
  void visit(const std::string& name, Content content) {
    if (is_archive_name(top_.path) || takes_whole_file()) give(item_named(name), std::move(content));
  }

  /// Only a source that is itself such a file has not met the globs yet. They then see its name.
  bool takes_whole_file() const {
    return levels_.size() > 1 || !top_.within().empty() || top_.path.empty() ||
           reading_.filter.takes(name_in(top_.path));
  }

  void visit(const std::string& name, MemberFile file) {
    Item item = item_named(name);
    if (name.empty()) {  // No container after all, or just one compressed file.
      if (takes_whole_file())
        give_file(std::move(item), file, item.path.empty() || is_image(without_compression(item.path)));
    } else if (is_ignored(name) || !is_wanted(item, reading_)) {
      return;
    } else if (is_container_name(name, reading_)) {
      enter(item.path, *file.stream);
    } else if (const auto unsampled = is_image(name) ? reading_.sift(item) : std::nullopt) {
      give(std::move(item), *unsampled);  // Unread.
    } else {
      give_file(std::move(item), file, is_image(name));
    }
  }

  void visit(const std::string& name, MemberLink link) {
    Item item = item_named(name);
    if (is_ignored(name) || !is_wanted(item, reading_)) return;
    if (link.target == name) return;  // How tar stores a file that it was given twice.
    if (is_container_name(name, reading_) && !is_numpy_name(name)) {
      throw BrokenContainer(fmt::format("holds {} only as a link", printable(name)));
    }
    if (!reading_.might_be_image(name) && !is_numpy_name(name)) return give(std::move(item), skipped_file(name));
    levels_.back().links.add(name, std::move(link.target));
  }

  void visit_link_target(const Member& member) {
    const auto* const file = std::get_if<MemberFile>(&member.content);
    if (file == nullptr || is_numpy_name(member.name)) return;
    const std::vector<std::string> names = levels_.back().links.take_links_to(member.name);
    if (names.empty()) return;
    const auto content = load(*file, false);
    for (const std::string& name : names) {
      if (const auto* const bytes = std::get_if<FileBytes>(&content)) {
        give(item_named(name), FileBytes{bytes->bytes, is_image(name)});
      } else {
        give(item_named(name), std::get<Rejected>(content));
      }
    }
  }

  bool is_image(std::string_view name) const { return reading_.is_image_name(name); }

  void give_file(Item&& item, const MemberFile& file, bool claims_image) {
    std::visit([&](auto content) { give(std::move(item), std::move(content)); }, load(file, claims_image));
  }

  std::variant<FileBytes, Rejected> load(const MemberFile& file, bool claims_image) const try {
    Stream& stream = *file.stream;
    const Bytes head = stream.peek(reading_.head_bytes);
    if (!reading_.is_decodable(head)) {
      FileBytes start{std::make_shared<Buffer>(head), claims_image};
      if (file.size && *file.size <= max_verified_bytes) stream.drain();
      return start;
    }
    if (file.size.value_or(0) > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
    // One byte more than it should have takes the reading to the end, and to the checksum.
    auto bytes = std::make_shared<Buffer>(stream.read_up_to(file.size.value_or(limits::file_bytes) + 1));
    if (bytes->size() > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
    if (file.size && bytes->size() != *file.size) throw BrokenContainer("has a member of another size than it states");
    return FileBytes{std::move(bytes), claims_image};
  } catch (const BadImage& error) {
    return Rejected{error.kind(), error.what()};
  } catch (const std::bad_alloc&) {
    return Rejected{ProblemKind::too_large, "there is not enough memory for it"};
  }

  const Item& top_;
  Stream& stream_;
  const Reading& reading_;
  bool opened_ = false;
  std::vector<Level> levels_;
  std::deque<Item> ready_;
};

}  // namespace

std::unique_ptr<Feed> read_container(const Item& container, Stream& stream, const Reading& reading) {
  return std::make_unique<ContainerFeed>(container, stream, reading);
}

}  // namespace pixstat
