#include "core/dataset/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/base/handle.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/chunked/zarr.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/sidecars.hpp"
#include "core/formats/volumes/detached.hpp"
#include "core/fs/stored_folder.hpp"

namespace pixstat::inline dataset {
namespace {

/// A folder's entries, sorted, in one block of memory: each is its d_type, its name and a NUL.
class Listing {
 public:
  Listing() = default;

  explicit Listing(const File& folder) {
    const Handle<DIR, ::closedir> stream(::fdopendir(::dup(folder.descriptor())));
    if (!stream) throw std::system_error(errno, std::generic_category());
    for (const dirent* entry = nullptr; errno = 0, (entry = ::readdir(stream.get())) != nullptr;) {
      const std::string_view name = entry->d_name;
      is_store_ = is_zarr_marker(name);
      if (is_store_) return;
      if (name.starts_with('.') || is_ignored(name)) continue;
      text_.append({&entry->d_type, 1});
      starts_.push_back(text_.size());
      text_.append(as_bytes({name.data(), name.size() + 1}));
    }
    if (errno != 0) throw std::system_error(errno, std::generic_category());
    std::sort(starts_.begin(), starts_.end(), [this](size_t a, size_t b) { return std::strcmp(at(a), at(b)) < 0; });
    // In Hugging Face's cache, the snapshots are links to the blobs.
    if (contains("snapshots"))
      std::erase_if(starts_, [this](size_t start) { return std::strcmp(at(start), "blobs") == 0; });
  }

  /// The folder is a Zarr store, and so is not listed to its end.
  bool is_store() const { return is_store_; }
  size_t size() const { return starts_.size(); }
  std::string_view name(size_t index) const { return at(starts_[index]); }
  uint8_t type(size_t index) const { return text_.bytes()[starts_[index] - 1]; }
  bool contains(std::string_view wanted) const {
    return std::ranges::binary_search(starts_, wanted, {},
                                      [this](size_t start) { return std::string_view(at(start)); });
  }
  std::vector<std::string> starting_with(std::string_view text) const {
    auto start = std::ranges::lower_bound(starts_, text, {}, [this](size_t it) { return std::string_view(at(it)); });
    std::vector<std::string> names;
    for (; start != starts_.end() && std::string_view(at(*start)).starts_with(text); ++start)
      names.emplace_back(at(*start));
    return names;
  }

 private:
  const char* at(size_t start) const { return &as_text(text_.bytes())[start]; }

  Buffer text_;
  std::vector<size_t> starts_;
  bool is_store_ = false;
};

/// So that the file need not ask the disk.
void tell_neighbours(const Listing& listing, std::string_view name, StoredFile& file) {
  if (is_header_name(name)) file.set_namesakes(listing.starting_with(std::string(without_extension(name)) + '.'));
  for (const std::string& sidecar : sidecars_of(name)) {
    if (!listing.contains(sidecar)) file.set_sibling(sidecar, nullptr);
  }
}

class FolderWalk : public Feed {
 public:
  FolderWalk(const Source& folder, const std::string& path, size_t within_at, const Storage& storage,
             const Selection& selection)
      : within_at_(within_at), storage_(storage), selection_(selection) {
    enter(folder, path);
  }

  std::optional<Item> next() override {
    while (!store_ && !levels_.empty()) {
      Level& level = levels_.back();
      if (level.next == level.listing.size()) {
        levels_.pop_back();
      } else if (auto item = visit(level, level.next++)) {
        return item;
      }
    }
    return std::exchange(store_, std::nullopt);
  }

 private:
  struct Level {
    Source folder;
    std::string path;
    std::pair<dev_t, ino_t> identity;
    Listing listing;
    size_t next = 0;
    std::optional<bool> has_images;
  };

  void enter(const Source& folder, const std::string& path) try {
    const File file(::open(folder.location.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    storage_.roots.check(file, folder.label);
    struct stat status {};
    if (::fstat(file.descriptor(), &status) != 0) throw std::system_error(errno, std::generic_category());
    const std::pair identity(status.st_dev, status.st_ino);
    if (std::any_of(levels_.begin(), levels_.end(), [&](const Level& open) { return open.identity == identity; }))
      return;
    Listing listing(file);
    if (listing.is_store()) {
      store_ = store_item(disk_folder(folder.location, folder.label, storage_.roots), path, within_at_, selection_);
    } else {
      levels_.push_back({folder, path, identity, std::move(listing)});
    }
  } catch (const std::system_error& error) {
    throw Error(Failure::data, fmt::format("cannot list {}: {}", printable(folder.label), error.code().message()));
  }

  bool may_take_link(std::string_view path) const {
    const Filter& filter = selection_.filter;
    // Behind allowed roots, "ext/*" has to keep a link out before it is known to lead to a folder.
    const bool may_be_a_file = !storage_.roots.is_set() || is_image_name(path) || is_container_name(path) ||
                               !filter.excludes(std::string(path) + '/');
    return filter.may_take_from(path) || (may_be_a_file && filter.takes(path));
  }

  /// May enter a folder, after which `level` is no longer valid.
  std::optional<Item> visit(Level& level, size_t index) {
    const std::string_view name = level.listing.name(index);
    Item item{.path = join_path(level.path, name), .within_at = within_at_, .is_found = true};
    std::string location = join_path(level.folder.location, name);
    const auto label = [&] { return join_path(level.folder.label, name); };

    uint8_t type = level.listing.type(index);
    if (type == DT_LNK || type == DT_UNKNOWN) {
      if (!may_take_link(item.within())) return std::nullopt;
      storage_.roots.check(location, label());
      struct stat status {};
      type = ::stat(location.c_str(), &status) == 0 ? IFTODT(status.st_mode)
                                                    : int{DT_REG};  // Opening it will say why not.
    }
    if (type == DT_DIR) {
      if (selection_.filter.may_take_from(item.within())) enter({label(), location}, item.path);
      return std::nullopt;
    }

    if (!selection_.wants(item.within()) || !selection_.owns(item.within())) return std::nullopt;
    if (type != DT_REG) {
      item.content = skipped_file(name);
      if (is_image_name(name)) item.content = Rejected{ProblemKind::unreadable, "it is a pipe, socket or device"};
    } else if (std::ranges::any_of(usual_headers_of(name), [&](auto& it) { return level.listing.contains(it); })) {
      item.content = skipped_data_file();
    } else if (is_array_name(name) && has_images(level)) {
      item.content = skipped_beside_images(*disk_file(location, label(), storage_.roots), name);
    } else {
      item.set_file(disk_file(std::move(location), is_image_name(name) ? item.path : label(), storage_.roots));
      tell_neighbours(level.listing, name, *item.file());
    }
    return item;
  }

  bool has_images(Level& level) const {
    for (size_t i = 0; !level.has_images && i < level.listing.size(); ++i) {
      const Item sibling{join_path(level.path, level.listing.name(i)), within_at_};
      if (level.listing.type(i) != DT_DIR && is_decodable_name(sibling.path) &&
          selection_.filter.takes(sibling.within()))
        level.has_images = true;
    }
    level.has_images = level.has_images.value_or(false);
    return *level.has_images;
  }

  size_t within_at_;
  const Storage& storage_;
  const Selection& selection_;
  std::vector<Level> levels_;
  std::optional<Item> store_;
};

}  // namespace

std::unique_ptr<Feed> walk_folder(const Source& folder, const std::string& path, size_t within_at,
                                  const Storage& storage, const Selection& selection) {
  return std::make_unique<FolderWalk>(folder, path, within_at, storage, selection);
}

}  // namespace pixstat::inline dataset
