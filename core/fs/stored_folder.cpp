#include "core/fs/stored_folder.hpp"

#include <filesystem>

#include "core/base/path.hpp"
#include "core/fs/s3_store.hpp"

namespace pixstat::inline fs {
namespace {

using SharedFolder = std::shared_ptr<const StoredFolder>;

class FolderOnDisk final : public StoredFolder {
 public:
  FolderOnDisk(std::string location, std::string label, const AllowedRoots& roots, StoredFile::OnRead on_read)
      : location_(std::move(location)), label_(std::move(label)), roots_(roots), on_read_(std::move(on_read)) {}

  SharedBytes open(const std::string& path) const override {
    const std::string location = join_path(location_, path);
    const std::string label = join_path(label_, path);
    roots_.check(location, label);  // First, since even whether a file exists outside is a secret.
    try {
      SharedBytes file = disk_file(location, label, roots_)->open_stream(on_read_)->whole_file();
      if (!file) throw std::system_error(std::make_error_code(std::errc::invalid_seek));
      return file;
    } catch (const std::system_error& error) {
      // A link to nowhere is data that has not been fetched, as with git-annex.
      std::error_code ignored;
      if (error.code() == std::errc::no_such_file_or_directory && !std::filesystem::is_symlink(location, ignored))
        return nullptr;
      throw cannot_read(label, error.code());
    }
  }

  std::vector<std::string> folders_in(const std::string& path) const override try {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(join_path(location_, path))) {
      std::string name = entry.path().filename();
      roots_.check(entry.path(), join_path(join_path(label_, path), name));
      if (entry.is_directory()) names.push_back(std::move(name));
    }
    std::ranges::sort(names);
    return names;
  } catch (const std::system_error& error) {
    throw cannot_read(join_path(label_, path), error.code());
  }

 private:
  std::string location_;
  std::string label_;
  const AllowedRoots& roots_;
  StoredFile::OnRead on_read_;
};

class FolderInS3 final : public StoredFolder {
 public:
  using Objects = std::shared_ptr<const std::vector<S3Object>>;

  FolderInS3(std::string prefix, Objects objects, S3Store& store, StoredFile::OnRead on_read)
      : prefix_(std::move(prefix)), objects_(std::move(objects)), store_(store), on_read_(std::move(on_read)) {}

  SharedBytes open(const std::string& path) const override {
    const std::string key = prefix_ + path;
    const auto found = first_from(key);
    return found != objects_->end() && found->key == key ? store_.open(*found, on_read_)->whole_file() : nullptr;
  }

  std::vector<std::string> folders_in(const std::string& path) const override {
    const std::string start = prefix_ + path + (path.empty() ? "" : "/");
    std::vector<std::string> names;
    for (auto object = first_from(start); object != objects_->end() && object->key.starts_with(start); ++object) {
      const std::string_view rest = std::string_view(object->key).substr(start.size());
      const std::string_view name = rest.substr(0, rest.find('/'));
      if (name != rest && !name.empty() && (names.empty() || names.back() != name)) names.emplace_back(name);
    }
    std::ranges::sort(names);
    return names;
  }

 private:
  std::vector<S3Object>::const_iterator first_from(const std::string& key) const {
    return std::ranges::lower_bound(*objects_, key, {}, &S3Object::key);
  }

  std::string prefix_;
  Objects objects_;
  S3Store& store_;
  StoredFile::OnRead on_read_;
};

class FolderStream final : public Stream {
 public:
  explicit FolderStream(SharedFolder folder) : folder_(std::move(folder)) {}
  SharedFolder folder() const override { return folder_; }

 private:
  size_t fetch(uint64_t /*position*/, MutableBytes /*into*/) override { return 0; }

  SharedFolder folder_;
};

class FolderAsFile final : public StoredFile {
 public:
  using Opener = std::function<SharedFolder(const OnRead&)>;

  FolderAsFile(std::string label, Opener opener) : StoredFile(std::move(label)), opener_(std::move(opener)) {}

  SharedBytes open(const OnRead& /*on_read*/) override { return nullptr; }
  std::unique_ptr<Stream> open_stream(const OnRead& on_read) override {
    return std::make_unique<FolderStream>(opener_(on_read));
  }

 private:
  Opener opener_;
};

}  // namespace

std::unique_ptr<StoredFile> disk_folder(std::string location, std::string label, const AllowedRoots& roots) {
  auto opener = [location = std::move(location), label, &roots](const StoredFile::OnRead& on_read) {
    return std::make_shared<FolderOnDisk>(location, label, roots, on_read);
  };
  return std::make_unique<FolderAsFile>(std::move(label), std::move(opener));
}

std::unique_ptr<StoredFile> s3_folder(S3Place prefix, std::vector<S3Object> objects, S3Store& store) {
  auto opener = [key = std::move(prefix.key), all = std::make_shared<std::vector<S3Object>>(std::move(objects)),
                 &store](const StoredFile::OnRead& on_read) {
    return std::make_shared<FolderInS3>(key, all, store, on_read);
  };
  return std::make_unique<FolderAsFile>(std::move(prefix.label), std::move(opener));
}

}  // namespace pixstat::inline fs
