#include "core/fs/s3_store.hpp"

#include "core/base/fingerprint.hpp"
#include "core/base/packing.hpp"
#include "core/fs/remote_file.hpp"

namespace pixstat::inline fs {

std::future<S3Page> S3Store::list(S3ListRequest listing) {
  return pool_.start(
      [this, listing = std::move(listing)](Connection& connection) { return client(connection).list(listing); });
}

std::unique_ptr<StoredFile> S3Store::file(S3Object object) {
  RemoteObject remote{object.label, object.size};
  if (!object.etag.empty()) {
    remote.version = {packed(Fingerprint::of(as_bytes(packed(settings_.endpoint, object.bucket)))) + object.key,
                      packed(object.size, object.etag)};
  }
  remote.read = [this, object = std::move(object)](Connection& connection, uint64_t first, uint64_t count) {
    return client(connection).read(object, first, count);
  };
  return remote_file(std::move(remote), pool_);
}

}  // namespace pixstat::inline fs
