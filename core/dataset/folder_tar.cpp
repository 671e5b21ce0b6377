#include "core/dataset/folder_tar.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/handle.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/dataset/folder.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/sidecars.hpp"
#include "core/formats/volumes/detached.hpp"
#include "core/layout/description.hpp"

namespace pixstat::inline dataset {
namespace {

constexpr size_t copied_bytes = size_t{256} << 10;

class FolderTar : public Stream {
 public:
  FolderTar(const Source& folder, const Storage& storage, const Selection& selection)
      : folder_(folder),
        storage_(storage),
        selection_(selection),
        feed_(walk_folder(folder, "", 0, storage, selection)) {
    // GNU's format keeps a name's bytes as they are, whatever their encoding.
    check(archive_write_set_format_gnutar(tar_.get()));
    check(archive_write_set_bytes_per_block(tar_.get(), 0));
    const auto keep = [](archive* /*writer*/, void* self, const void* bytes, size_t size) {
      auto& tar = *static_cast<FolderTar*>(self);
      if (tar.is_abandoned_) return la_ssize_t{ARCHIVE_FATAL};
      tar.made_.append({static_cast<const uint8_t*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    };
    check(archive_write_open(tar_.get(), this, nullptr, keep, nullptr));
  }
  FolderTar(const FolderTar&) = delete;
  FolderTar& operator=(const FolderTar&) = delete;
  ~FolderTar() override { is_abandoned_ = true; }  // Or closing would pad an unfinished member to its size.

 private:
  size_t fetch(uint64_t /*position*/, MutableBytes into) override try {
    while (given_ == made_.size() && feed_) {
      made_.resize(given_ = 0);
      offset_ < size_ ? add_piece() : add_member();
    }
    const size_t count = std::min(into.size(), made_.size() - given_);
    std::copy_n(made_.data() + given_, count, into.data());
    given_ += count;
    return count;
  } catch (const std::system_error& error) {
    throw cannot_read(join_path(folder_.label, path_), error.code());
  }

  void check(la_ssize_t status) const {
    if (status >= ARCHIVE_WARN) return;
    throw Error(Failure::data, fmt::format("cannot pack {}", printable(join_path(folder_.label, path_))));
  }

  static bool is_data_file(const Item& item) {
    const auto* const skipped = std::get_if<Skipped>(std::get_if<Verdict>(&item.content));
    return skipped != nullptr && skipped->what == skipped_data_file().what;
  }

  void add_data_file(const Item& header) try {
    for (const std::string& name : data_names_of(header.path, *header.file())) {
      if (header.file()->sibling(name)) return next_sidecars_.push_back(join_path(folder_of(header.path), name));
    }
  } catch (const std::system_error& error) {
    if (!is_about_the_file(error.code())) throw;  // Otherwise the header is sent as unreadable.
  }

  /// An image's sidecars and a header's data file come right after it, whatever the globs say.
  std::optional<std::string> next_path() {
    if (!next_sidecars_.empty()) {
      std::string path = std::move(next_sidecars_.back());
      next_sidecars_.pop_back();
      if (selection_.wants(path)) sent_sidecars_.insert(path);
      return path;
    }
    std::optional<Item> item = feed_->next();
    while (item && (sent_sidecars_.erase(item->path) != 0 || is_data_file(*item))) item = feed_->next();
    if (!item) return std::nullopt;
    // Of a Zarr store, only an empty marker is sent, for which the server names it as unsupported.
    is_store_ = item->file() != nullptr && item->file()->location() == nullptr;
    if (is_store_) return join_path(item->path, "zarr.json");
    for (std::string& path : sidecars_of(item->path)) {
      if (item->file() != nullptr && item->file()->sibling(std::string(name_in(path))))
        next_sidecars_.push_back(std::move(path));
    }
    if (item->file() != nullptr) add_data_file(*item);
    return item->path;
  }

  void add_member() {
    const bool is_sidecar = !next_sidecars_.empty();
    const std::optional<std::string> path = next_path();
    if (!path) {
      feed_.reset();
      return check(archive_write_close(tar_.get()));
    }
    path_ = *path;
    const bool opened = open(is_sidecar);
    const Handle<archive_entry, archive_entry_free> entry(allocated(archive_entry_new()));
    archive_entry_copy_pathname(entry.get(), path_.c_str());
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size_));
    // As a link to nowhere, a file that cannot be read is still counted and named.
    archive_entry_set_filetype(entry.get(), opened ? AE_IFREG : AE_IFLNK);
    if (!opened) archive_entry_copy_symlink(entry.get(), "/");
    check(archive_write_header(tar_.get(), entry.get()));
  }

  bool open(bool is_sidecar) {
    offset_ = size_ = 0;
    if (std::exchange(is_store_, false)) return true;
    const bool is_container = is_container_name(path_);
    try {
      file_ = disk_file(join_path(folder_.location, path_), path_, storage_.roots)->open(nullptr);
    } catch (const std::system_error& error) {
      if (is_container || !is_about_the_file(error.code())) throw;
      return false;
    }
    if (!file_) return false;
    const bool is_whole = is_container || is_sidecar || is_csv_name(path_) || has_shared_name(path_) ||
                          has_data_ending(path_) || is_sidecar_name(path_) || Description::is_name(path_);
    size_ = is_whole ? file_->size() : useful_bytes(*file_);
    return true;
  }

  void add_piece() {
    piece_.resize(std::min<uint64_t>(copied_bytes, size_ - offset_));
    if (file_->read_at(offset_, piece_.writable()) < piece_.size()) {
      throw Error(Failure::data,
                  fmt::format("{} shrank while it was read", printable(join_path(folder_.label, path_))));
    }
    check(archive_write_data(tar_.get(), piece_.data(), piece_.size()));
    offset_ += piece_.size();
  }

  Source folder_;
  const Storage& storage_;
  const Selection& selection_;
  std::unique_ptr<Feed> feed_;
  std::vector<std::string> next_sidecars_;
  /// Those that went with their image, and that the feed has yet to list.
  std::set<std::string> sent_sidecars_;

  std::string path_;
  bool is_store_ = false;
  SharedBytes file_;
  uint64_t offset_ = 0;
  uint64_t size_ = 0;
  Buffer piece_;

  Buffer made_;
  size_t given_ = 0;
  bool is_abandoned_ = false;
  Handle<archive, archive_write_free> tar_{allocated(archive_write_new())};
};

}  // namespace

std::unique_ptr<Stream> tar_of_folder(const Source& folder, const Storage& storage, const Selection& selection) {
  return std::make_unique<FolderTar>(folder, storage, selection);
}

}  // namespace pixstat::inline dataset
