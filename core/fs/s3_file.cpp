#include "core/fs/s3_file.hpp"

#include "core/base/fingerprint.hpp"
#include "core/base/packing.hpp"
#include "core/fs/s3_store.hpp"

namespace pixstat::inline fs {
namespace {

class S3File final : public StoredFile {
 public:
  S3File(S3Object object, S3Store& store) : StoredFile(object.label), object_(std::move(object)), store_(store) {}

  SharedBytes open(const OnRead& on_read) override { return store_.open_ranges(object_, std::move(start_), on_read); }

  std::unique_ptr<Stream> open_stream(const OnRead& on_read) override { return store_.open(object_, on_read); }

  FileVersion version() const override {
    if (object_.etag.empty()) return {};
    return {packed(Fingerprint::of(as_bytes(packed(store_.endpoint(), object_.bucket)))) + object_.key,
            packed(object_.size, object_.etag)};
  }

  uint64_t prefetch(uint64_t max_whole, uint64_t head) override {
    const uint64_t size = object_.size <= max_whole ? object_.size : std::min(head, object_.size);
    coming_ = store_.read(object_, 0, size);
    return size;
  }

  void await_prefetch() override {
    if (coming_.valid()) start_ = S3Store::await(std::move(coming_));
  }

  size_t held_bytes() const override { return start_.size(); }

 private:
  S3Object object_;
  S3Store& store_;
  std::future<Buffer> coming_;
  Buffer start_;
};

}  // namespace

std::unique_ptr<StoredFile> s3_file(S3Object object, S3Store& store) {
  return std::make_unique<S3File>(std::move(object), store);
}

}  // namespace pixstat::inline fs
