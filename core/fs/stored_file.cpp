#include "core/fs/stored_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "core/base/packing.hpp"
#include "core/base/path.hpp"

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

class RangeStream final : public Stream {
 public:
  explicit RangeStream(SharedBytes file) : file_(std::move(file)) {}

  std::optional<uint64_t> seekable_size() const override { return file_->size(); }
  SharedBytes whole_file() const override { return file_; }

 private:
  size_t fetch(uint64_t position, MutableBytes into) override { return file_->read_at(position, into); }

  SharedBytes file_;
};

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

  void track_version() override { tracks_version_ = true; }

  FileVersion version() const override {
    if (!status_.regular || !is_at_rest_) return {};
    // With its high byte first, a folder's inodes lie side by side in the cache.
    return {packed(status_.device, __builtin_bswap64(status_.inode)),
            packed(status_.size, status_.modified, status_.changed)};
  }

  const std::string* location() const override { return &location_; }
  void open_next_with(const std::function<File()>& open) override { early_ = open; }

  std::unique_ptr<StoredFile> follow(const std::string& path) const override {
    if (path.starts_with('/')) return file_at(path, "a path in " + label());
    return find_sibling(path);
  }

 private:
  std::unique_ptr<StoredFile> find_sibling(const std::string& name) const override {
    const std::string location = location_.substr(0, location_.size() - name_in(location_).size()) + name;
    return file_at(location, join_path(folder_of(label()), name));
  }

  std::vector<std::string> find_namesakes() const override {
    const std::string folder = location_.substr(0, location_.size() - name_in(location_).size()) + '.';
    const std::string start = std::string(without_extension(name_in(location_))) + '.';
    roots_.check(folder, label());
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (std::string name = entry.path().filename(); name.starts_with(start)) names.push_back(std::move(name));
    }
    std::ranges::sort(names);
    return names;
  }

  std::unique_ptr<StoredFile> file_at(const std::string& location, const std::string& shown) const {
    roots_.check(location, shown);  // First, since even whether a file exists outside is a secret.
    struct stat status {};
    if (::lstat(location.c_str(), &status) != 0) return nullptr;
    return disk_file(location, shown, roots_);
  }

  File checked(File file) {
    roots_.check(file, label());
    status_ = file.status();
    // Writes to mapped pages, as by numpy.memmap, need not move a file's times.
    is_at_rest_ = tracks_version_ && status_.regular && has_settled(status_) && !file.has_writer();
    return file;
  }

  std::string location_;
  const AllowedRoots& roots_;
  bool may_be_a_pipe_;
  bool tracks_version_ = false;
  bool is_at_rest_ = false;
  File::Status status_{};
  std::function<File()> early_;
};

class MemoryFile final : public StoredFile {
 public:
  explicit MemoryFile(SharedBytes bytes) : StoredFile(""), bytes_(std::move(bytes)) {}

  SharedBytes open(const OnRead& /*on_read*/) override { return bytes_; }
  /// A temporary file counts too, so that few of them wait at once.
  size_t held_bytes() const override { return bytes_->size(); }

 private:
  SharedBytes bytes_;
};

class DeferredFile final : public StoredFile {
 public:
  explicit DeferredFile(std::function<Buffer()> load) : StoredFile(""), load_(std::move(load)) {}

  SharedBytes open(const OnRead& /*on_read*/) override { return std::make_shared<MemorySource>(load_()); }

 private:
  std::function<Buffer()> load_;
};

}  // namespace

std::unique_ptr<Stream> StoredFile::open_stream(const OnRead& on_read) {
  return range_stream(open(on_read));
}

std::shared_ptr<StoredFile> StoredFile::sibling(const std::string& name) const {
  for (const auto& [known, file] : siblings_) {
    if (known == name) return file;
  }
  return find_sibling(name);
}

std::unique_ptr<StoredFile> disk_file(std::string location, std::string label, const AllowedRoots& roots,
                                      bool may_be_a_pipe) {
  return std::make_unique<DiskFile>(std::move(location), std::move(label), roots, may_be_a_pipe);
}

std::unique_ptr<StoredFile> deferred_file(std::function<Buffer()> load) {
  return std::make_unique<DeferredFile>(std::move(load));
}

std::unique_ptr<Stream> range_stream(SharedBytes file) {
  return std::make_unique<RangeStream>(std::move(file));
}

std::unique_ptr<StoredFile> memory_file(SharedBytes bytes) {
  return std::make_unique<MemoryFile>(std::move(bytes));
}

}  // namespace pixstat::inline fs
