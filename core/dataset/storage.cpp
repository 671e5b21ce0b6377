#include "core/dataset/storage.hpp"

#include <filesystem>
#include <mutex>

#include "core/fs/disk.hpp"
#include "core/fs/hub_tree.hpp"
#include "core/fs/location.hpp"
#include "core/fs/s3_store.hpp"
#include "core/fs/s3_tree.hpp"
#include "core/fs/web_tree.hpp"

namespace pixstat::inline dataset {
namespace {

size_t connections_for(const Options& options) {
  // A core decodes some 30 photographs while one request is under way, and a connection takes three descriptors.
  const size_t wanted = std::clamp<size_t>(size_t{32} * options.thread_count(), 64, 256);
  return std::clamp<size_t>(allow_all_descriptors() / 8, 4, wanted);
}

}  // namespace

struct Storage::Trees {
  explicit Trees(const AllowedRoots& roots) : disk(disk_tree(roots)) {}

  std::shared_ptr<const Tree> disk;
  std::stop_source stop;
  std::mutex mutex;
  std::optional<S3Store> store;
  std::shared_ptr<const Tree> s3;
  std::shared_ptr<const Tree> web;
  std::shared_ptr<const Tree> hub;
  /// Its requests use the others, so it goes first.
  std::optional<ConnectionPool> pool;
};

Storage::Storage(const ScanRequest& request, std::stop_token stop_token)
    : roots(request.roots),
      stop(std::move(stop_token)),
      fetches(request.options.fetch),
      connections_(connections_for(request.options)),
      trees_(request.storage && !request.storage->trees_->stop.stop_requested() ? request.storage->trees_
                                                                                : std::make_shared<Trees>(roots)),
      forward_stop_(std::make_shared<std::stop_callback<std::function<void()>>>(
          stop, [shared = trees_->stop]() mutable { shared.request_stop(); })) {}

std::shared_ptr<const Tree> Storage::tree_of(const Source& place) const {
  if (!is_address(place.location)) return trees_->disk;
  roots.check(place.location, place.label);
  const std::lock_guard lock(trees_->mutex);
  ConnectionPool& pool = trees_->pool ? *trees_->pool : trees_->pool.emplace(connections_, trees_->stop.get_token());
  if (is_web(place.location)) return trees_->web ? trees_->web : trees_->web = web_tree(pool, roots);
  if (is_hub(place.location)) return trees_->hub ? trees_->hub : trees_->hub = hub_tree(pool, roots);
  return trees_->s3 ? trees_->s3 : trees_->s3 = s3_tree(trees_->store.emplace(pool), roots);
}

FileType Storage::type_at(const Source& place) const try {
  const FileType type = tree_of(place)->type_at(place);
  return type == FileType::link ? FileType::missing : type;
} catch (const Error& error) {
  if (error.failure() != Failure::forbidden) throw;
  return FileType::missing;
}

std::vector<std::string> Storage::names_in(const Source& folder) const try {
  roots.check(folder.location, folder.label);
  const Listing listing = tree_of(folder)->list(folder);
  std::vector<std::string> names;
  for (size_t i = 0; i < listing.size(); ++i) names.emplace_back(listing.name(i));
  return names;
} catch (const std::system_error& error) {
  if (!is_about_the_file(error.code())) throw cannot_read(folder.label, error.code());
  return {};
}

std::unique_ptr<StoredFile> Storage::file_at(const Source& place, bool may_be_a_pipe) const {
  if (may_be_a_pipe && !is_address(place.location)) return file_or_pipe(place, roots);
  return tree_of(place)->file(place);
}

std::string canonical_location(const std::string& location) {
  std::error_code missing;
  return is_address(location) ? normal_location(location) : std::filesystem::canonical(location, missing).string();
}

}  // namespace pixstat::inline dataset
