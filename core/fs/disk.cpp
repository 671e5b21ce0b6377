#include "core/fs/disk.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>

#include "core/base/handle.hpp"
#include "core/base/packing.hpp"

namespace pixstat::inline fs {
namespace {

/// Some file systems keep times this coarsely, so a second change within it could leave them as they are.
constexpr std::chrono::nanoseconds settling_time = std::chrono::seconds(2);

bool has_settled(const File::Status& status) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  // An mtime may be set to anything, the future too.
  return status.changed < now - settling_time &&
         (status.modified < now - settling_time || status.modified > now + settling_time);
}

class DiskFile final : public StoredFile {
 public:
  DiskFile(std::string location, std::string label, const AllowedRoots& roots, bool may_be_a_pipe)
      : StoredFile(std::move(label)), location_(std::move(location)), roots_(roots), may_be_a_pipe_(may_be_a_pipe) {}

  SharedBytes open(const OnRead& /*on_read*/) override {
    File file = checked(early_ ? std::exchange(early_, nullptr)() : File::open(location_));
    return status_.regular ? std::make_shared<FileSource>(std::move(file), status_.size) : nullptr;
  }

  std::unique_ptr<Stream> open_stream(const OnRead& on_read) override {
    File file = checked(may_be_a_pipe_ ? File::open_stream(location_) : File::open(location_));
    auto stream = std::make_unique<FileStream>(std::move(file), on_read);
    status_.regular = stream->seekable_size().has_value();
    return stream;
  }

  void track_version(WriterCheck check) override { check_ = check; }

  FileVersion version() const override {
    if (!status_.regular || !is_at_rest_) return {};
    // With its high byte first, a folder's inodes lie side by side in the cache.
    return {packed(status_.device, __builtin_bswap64(status_.inode)),
            packed(status_.size, status_.modified, status_.changed)};
  }

  const std::string* location() const override { return &location_; }
  void open_next_with(const std::function<File()>& open) override { early_ = open; }

 private:
  File checked(File file) {
    roots_.check(file, label());
    status_ = file.status();
    is_at_rest_ =
        check_ && status_.regular && has_settled(status_) && (check_ == WriterCheck::by_caller || !file.has_writer());
    return file;
  }

  std::string location_;
  const AllowedRoots& roots_;
  bool may_be_a_pipe_;
  /// None unless the version is needed.
  std::optional<WriterCheck> check_;
  bool is_at_rest_ = false;
  File::Status status_{};
  std::function<File()> early_;
};

/// Takes a d_type. Where a file system does not fill that in, the entry has to be looked at, as a link has.
FileType type_of_entry(unsigned type) {
  if (type == DT_REG) return FileType::file;
  if (type == DT_DIR) return FileType::folder;
  return type == DT_LNK || type == DT_UNKNOWN ? FileType::link : FileType::other;
}

class DiskTree final : public Tree {
 public:
  explicit DiskTree(AllowedRoots roots) : roots_(std::move(roots)) {}

  FileType type_at(const Source& place) const override {
    roots_.check(place.location, place.label);  // First, since even whether a file exists outside is a secret.
    struct stat status {};
    if (::stat(place.location.c_str(), &status) == 0) return type_of_entry(IFTODT(status.st_mode));
    return ::lstat(place.location.c_str(), &status) == 0 ? FileType::link : FileType::missing;
  }

  /// A link to nowhere is found, since it stands for data that has not been fetched, as with git-annex.
  std::unique_ptr<StoredFile> find(const Source& place) const override {
    roots_.check(place.location, place.label);
    struct stat status {};
    const bool is_missing = ::lstat(place.location.c_str(), &status) != 0 && (errno == ENOENT || errno == ENAMETOOLONG);
    return is_missing ? nullptr : file(place);
  }

  std::unique_ptr<StoredFile> file(const Source& place) const override {
    return std::make_unique<DiskFile>(place.location, place.label, roots_, false);
  }

  Listing list(const Source& folder) const override {
    const File opened(::open(folder.location.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    roots_.check(opened, folder.label);
    const int copy = ::dup(opened.descriptor());
    const Handle<DIR, ::closedir> stream(copy < 0 ? nullptr : ::fdopendir(copy));
    Listing listing;
    for (const dirent* entry = nullptr; stream && (errno = 0, entry = ::readdir(stream.get())) != nullptr;) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") listing.add(name, type_of_entry(entry->d_type));
    }
    if (errno != 0) throw std::system_error(errno, std::generic_category());
    listing.sort();
    const File::Status status = opened.status();
    listing.identity = {status.device, status.inode};
    return listing;
  }

 private:
  AllowedRoots roots_;
};

}  // namespace

std::shared_ptr<const Tree> disk_tree(AllowedRoots roots) {
  return std::make_shared<DiskTree>(std::move(roots));
}

std::unique_ptr<StoredFile> file_or_pipe(const Source& place, const AllowedRoots& roots) {
  return std::make_unique<DiskFile>(place.location, place.label, roots, true);
}

}  // namespace pixstat::inline fs
