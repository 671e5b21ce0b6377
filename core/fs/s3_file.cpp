#include "core/fs/s3_file.hpp"

#include "core/base/fingerprint.hpp"
#include "core/base/packing.hpp"
#include "core/fs/s3_store.hpp"

namespace pixstat::inline fs {
namespace {

/// A longer read is made in several ranges at once.
constexpr size_t max_single_request_bytes = size_t{4} << 20;

class ObjectBytes final : public ByteSource {
 public:
  ObjectBytes(const S3Object& object, S3Store& store, Buffer start, StoredFile::OnRead on_read)
      : object_(object), store_(store), start_(std::move(start)), on_read_(std::move(on_read)) {}

  uint64_t size() const override { return object_.size; }
  Bytes bytes() const override { return start_.size() == size() ? start_.bytes() : Bytes(); }
  bool seeks_quickly() const override { return false; }

  size_t read_at(uint64_t offset, MutableBytes into) const override {
    if (offset >= size() || into.empty()) return 0;
    into = into.first(std::min(into.size(), size() - offset));
    if (offset + into.size() <= start_.size()) return start_.read_at(offset, into);
    if (into.size() <= max_single_request_bytes) {
      return MemorySource(S3Store::await(store_.read(object_, offset, into.size()))).read_at(0, into);
    }
    const auto stream = store_.open(object_, on_read_);
    stream->seek(offset);
    return stream->read(into);
  }

 private:
  const S3Object& object_;
  S3Store& store_;
  MemorySource start_;
  StoredFile::OnRead on_read_;
};

class S3File final : public StoredFile {
 public:
  S3File(S3Object object, S3Store& store) : StoredFile(object.label), object_(std::move(object)), store_(store) {}

  SharedBytes open(const OnRead& on_read) override {
    return std::make_shared<ObjectBytes>(object_, store_, std::move(start_), on_read);
  }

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
