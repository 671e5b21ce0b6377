#include "core/dataset/storage.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/base/handle.hpp"
#include "core/base/path.hpp"
#include "core/fs/s3_file.hpp"
#include "core/fs/s3_store.hpp"
#include "core/fs/s3_tree.hpp"

namespace pixstat::inline dataset {
namespace {

class MissingFile final : public StoredFile {
 public:
  using StoredFile::StoredFile;

  SharedBytes open(const OnRead& /*on_read*/) override {
    throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory));
  }
};

bool is_allowed(const Source& place, const AllowedRoots& roots) try {
  roots.check(place.location, place.label);
  return true;
} catch (const Error&) {
  return false;
}

S3Place place_in_s3(const Source& place, const Storage& storage) {
  storage.roots.check(place.location, place.label);
  return s3_place(normal_s3_location(place.location), place.label);
}

}  // namespace

Storage::Storage(const ScanRequest& request, std::stop_token stop_token)
    : roots(request.fence), stop(std::move(stop_token)) {
  const std::array others{request.options.list, request.list_location, request.options.mask, request.mask_location};
  if (std::ranges::none_of(request.sources, is_s3, &Source::location) && std::ranges::none_of(others, is_s3)) return;
  // A core decodes some 30 photographs while one request is under way.
  const size_t cores = request.options.thread_count();
  const size_t wanted = std::clamp<size_t>(32 * cores, 64, 256);
  // Each takes three descriptors.
  s3 = std::make_shared<S3Store>(std::clamp<size_t>(allow_all_descriptors() / 8, 4, wanted), stop);
  s3_tree = std::make_shared<S3Tree>(*s3);
}

FileType Storage::type_at(const Source& place) const {
  if (!is_allowed(place, roots)) return FileType::missing;
  if (s3 && is_s3(place.location)) {
    const S3Place key = place_in_s3(place, *this);
    if (!extension_of(key.key).empty() && s3_tree->object_at(key)) return FileType::file;
    if (s3_tree->is_folder(key)) return FileType::folder;
    return s3_tree->object_at(key) ? FileType::file : FileType::missing;
  }
  std::error_code error;
  const std::filesystem::file_type type = std::filesystem::status(place.location, error).type();
  if (error) return FileType::missing;
  if (type == std::filesystem::file_type::directory) return FileType::folder;
  return type == std::filesystem::file_type::regular ? FileType::file : FileType::other;
}

std::vector<std::string> Storage::names_in(const Source& folder) const {
  if (s3 && is_s3(folder.location)) return s3_tree->names_in(place_in_s3(folder, *this));
  roots.check(folder.location, folder.label);
  const int descriptor = ::open(folder.location.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) {
    const std::error_code error(errno, std::generic_category());
    if (is_about_the_file(error)) return {};
    throw cannot_read(folder.label, error);
  }
  const File file(descriptor);
  roots.check(file, folder.label);
  const Handle<DIR, ::closedir> stream(::fdopendir(::dup(descriptor)));
  std::vector<std::string> names;
  for (const dirent* entry = nullptr; stream && (errno = 0, entry = ::readdir(stream.get())) != nullptr;)
    names.emplace_back(entry->d_name);
  if (errno != 0) throw cannot_read(folder.label, {errno, std::generic_category()});
  return names;
}

std::unique_ptr<StoredFile> Storage::file_at(const Source& place, bool may_be_a_pipe) const {
  if (!s3 || !is_s3(place.location)) return disk_file(place.location, place.label, roots, may_be_a_pipe);
  const S3Place key = place_in_s3(place, *this);
  std::optional<S3Object> object = s3_tree->object_at(key);
  return object ? s3_file(std::move(*object), *s3) : std::make_unique<MissingFile>(place.label);
}

std::string canonical_location(const std::string& location) {
  std::error_code missing;
  return is_s3(location) ? normal_s3_location(location) : std::filesystem::canonical(location, missing).string();
}

}  // namespace pixstat::inline dataset
