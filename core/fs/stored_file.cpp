#include "core/fs/stored_file.hpp"

namespace pixstat::inline fs {
namespace {

class RangeStream final : public Stream {
 public:
  explicit RangeStream(SharedBytes file) : file_(std::move(file)) {}

  std::optional<uint64_t> seekable_size() const override { return file_->size(); }
  SharedBytes whole_file() const override { return file_; }

 private:
  size_t fetch(uint64_t position, MutableBytes into) override { return file_->read_at(position, into); }

  SharedBytes file_;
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
  DeferredFile(std::function<SharedBytes()> load, std::string label)
      : StoredFile(std::move(label)), load_(std::move(load)) {}

  SharedBytes open(const OnRead& /*on_read*/) override { return load_(); }

 private:
  std::function<SharedBytes()> load_;
};

}  // namespace

std::unique_ptr<Stream> StoredFile::open_stream(const OnRead& on_read) {
  return range_stream(open(on_read));
}

FileVersion version_of(StoredFile& file) {
  file.track_version(WriterCheck::at_opening);
  file.open(nullptr);
  return file.version();
}

std::unique_ptr<StoredFile> deferred_file(std::function<SharedBytes()> load, std::string label) {
  return std::make_unique<DeferredFile>(std::move(load), std::move(label));
}

std::unique_ptr<Stream> range_stream(SharedBytes file) {
  return std::make_unique<RangeStream>(std::move(file));
}

std::unique_ptr<StoredFile> memory_file(SharedBytes bytes) {
  return std::make_unique<MemoryFile>(std::move(bytes));
}

}  // namespace pixstat::inline fs
