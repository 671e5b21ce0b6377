#include "core/fs/remote_file.hpp"

#include <algorithm>
#include <deque>

namespace pixstat::inline fs {
namespace {

constexpr uint64_t range_bytes = uint64_t{4} << 20;
constexpr size_t max_ranges_ahead = 6;

/// What the readers of one file share.
struct Ranges {
  std::future<Buffer> fetch(uint64_t first, uint64_t count) const {
    return pool->start([=, own = object](Connection& connection) { return own->read(connection, first, count); });
  }
  uint64_t held() const { return start ? start->size() : 0; }

  std::shared_ptr<const RemoteObject> object;
  ConnectionPool* pool;
  SharedBytes start;
};

/// Fetches only what is read, in ranges side by side.
class ObjectRanges final : public ByteSource {
 public:
  ObjectRanges(Ranges ranges, StoredFile::OnRead on_read) : ranges_(std::move(ranges)), on_read_(std::move(on_read)) {}

  uint64_t size() const override { return ranges_.object->size; }
  Bytes bytes() const override { return ranges_.start && ranges_.held() == size() ? ranges_.start->bytes() : Bytes(); }
  bool seeks_quickly() const override { return false; }
  size_t read_at(uint64_t offset, MutableBytes into) const override {
    if (offset >= size()) return 0;
    const size_t wanted = std::min(into.size(), size() - offset);
    const size_t held = ranges_.start ? ranges_.start->read_at(offset, into) : 0;
    std::deque<std::future<Buffer>> ahead;
    for (size_t asked = held, done = held; done < wanted; done += range_bytes) {
      for (; asked < wanted && ahead.size() < max_ranges_ahead; asked += range_bytes)
        ahead.push_back(ranges_.fetch(offset + asked, std::min(range_bytes, wanted - asked)));
      const MemorySource range(await(std::move(ahead.front())));
      ahead.pop_front();
      range.read_at(0, into.subspan(done));
      if (on_read_) on_read_(range.size());
    }
    return wanted;
  }

 private:
  Ranges ranges_;
  StoredFile::OnRead on_read_;
};

class ObjectStream : public Stream {
 public:
  ObjectStream(Ranges ranges, StoredFile::OnRead on_read) : ranges_(std::move(ranges)), on_read_(std::move(on_read)) {}

  std::optional<uint64_t> seekable_size() const override { return size(); }
  SharedBytes whole_file() const override { return std::make_shared<ObjectRanges>(ranges_, on_read_); }

 private:
  uint64_t size() const { return ranges_.object->size; }

  size_t fetch(uint64_t position, MutableBytes into) override {
    if (position >= size()) return 0;
    const size_t count =
        position < ranges_.held() ? ranges_.start->read_at(position, into) : read_rest(position - ranges_.held(), into);
    if (on_read_) on_read_(count);
    return count;
  }

  /// The ranges begin where the bytes that are held end, and so does `offset`.
  size_t read_rest(uint64_t offset, MutableBytes into) {
    if (offset / range_bytes != current_) move_to(offset / range_bytes);
    return MemorySource(range_.bytes()).read_at(offset % range_bytes, into);
  }

  /// Prefetches more the longer reading stays sequential, because a zip reader starts with several seeks.
  void move_to(uint64_t index) {
    const bool is_next = current_ && index == *current_ + 1;
    depth_ = is_next ? std::min(2 * depth_, max_ranges_ahead) : 1;
    if (!is_next) ahead_.clear();
    current_.reset();
    for (uint64_t first = ranges_.held() + (index + ahead_.size()) * range_bytes;
         ahead_.size() <= depth_ && first < size(); first += range_bytes) {
      ahead_.push_back(ranges_.fetch(first, std::min(range_bytes, size() - first)));
    }
    std::future<Buffer> next = std::move(ahead_.front());
    ahead_.pop_front();
    range_ = await(std::move(next));
    current_ = index;
  }

  Ranges ranges_;
  StoredFile::OnRead on_read_;
  std::optional<uint64_t> current_;
  Buffer range_;
  std::deque<std::future<Buffer>> ahead_;
  size_t depth_ = 1;
};

class RemoteFile final : public StoredFile {
 public:
  explicit RemoteFile(Ranges ranges) : StoredFile(ranges.object->label), ranges_(std::move(ranges)) {}

  SharedBytes open(const OnRead& on_read) override { return std::make_shared<ObjectRanges>(ranges_, on_read); }
  std::unique_ptr<Stream> open_stream(const OnRead& on_read) override {
    return std::make_unique<ObjectStream>(ranges_, on_read);
  }
  FileVersion version() const override { return ranges_.object->version; }

  uint64_t prefetch(uint64_t max_whole, uint64_t head) override {
    const uint64_t whole = ranges_.object->size;
    const uint64_t size = whole <= max_whole ? whole : std::min(head, whole);
    coming_ = ranges_.fetch(0, size);
    return size;
  }

  void await_prefetch() override {
    if (coming_.valid()) ranges_.start = std::make_shared<MemorySource>(await(std::move(coming_)));
  }

  size_t held_bytes() const override { return ranges_.held(); }

 private:
  Ranges ranges_;
  std::future<Buffer> coming_;
};

}  // namespace

std::unique_ptr<StoredFile> remote_file(RemoteObject object, ConnectionPool& pool, SharedBytes start) {
  return std::make_unique<RemoteFile>(
      Ranges{std::make_shared<RemoteObject>(std::move(object)), &pool, std::move(start)});
}

}  // namespace pixstat::inline fs
