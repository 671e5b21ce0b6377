#include "core/fs/web_file.hpp"

#include <algorithm>

#include "core/base/fingerprint.hpp"
#include "core/base/packing.hpp"
#include "core/base/text.hpp"
#include "core/fs/random_access.hpp"
#include "core/fs/remote_file.hpp"
#include "core/fs/web_stream.hpp"

namespace pixstat::inline fs {
namespace {

/// A response, with the start of its body.
struct Opening {
  HttpResponse head;
  Buffer bytes;
  bool is_complete = false;
};

Opening opening_of(const WebResource& resource, Connection& connection, uint64_t wanted, bool asks_range) {
  Opening opening;
  HttpRequest request;
  if (asks_range) request.headers.push_back("Range: bytes=0-" + std::to_string(wanted - 1));
  request.download = [&](const HttpResponse& head, Bytes piece) {
    if (opening.bytes.size() == 0) opening.head = head;
    opening.bytes.append(piece);
    if (opening.bytes.size() > wanted) throw HasEnough();
  };
  try {
    opening.head = resource.get(connection, request);
    opening.is_complete = opening.head.status == 200 && opening.head.has_clear_end;
  } catch (const HasEnough&) {
    return opening;
  } catch (const HttpError&) {
    if (opening.bytes.size() == 0) throw;  // Otherwise the file's reader resumes.
  }
  return opening;
}

/// A copy of the whole file, which is made when it is first read. The cache may make that needless.
class LateCopy final : public ByteSource {
 public:
  LateCopy(std::unique_ptr<Stream> stream, uint64_t size) : stream_(std::move(stream)), size_(size) {}

  uint64_t size() const override { return size_; }
  size_t read_at(uint64_t offset, MutableBytes into) const override {
    std::unique_lock lock(mutex_);
    if (error_) std::rethrow_exception(error_);
    try {
      if (!copy_) copy_ = random_access(*stream_);
    } catch (...) {
      error_ = std::current_exception();  // What is left of the stream is not the file.
      throw;
    }
    lock.unlock();
    return copy_->read_at(offset, into);
  }

 private:
  std::unique_ptr<Stream> stream_;
  uint64_t size_;
  mutable std::mutex mutex_;
  mutable SharedBytes copy_;
  mutable std::exception_ptr error_;
};

class WebFile final : public StoredFile {
 public:
  WebFile(std::shared_ptr<const WebResource> resource, WebSession& session, std::optional<WebLook> look)
      : StoredFile(resource->errand().label),
        resource_(std::move(resource)),
        session_(session),
        look_(std::move(look)) {}

  SharedBytes open(const OnRead& on_read) override {
    const WebLook& look = found();
    if (look.has_ranges || look.is_whole()) return in_ranges(look)->open(on_read);
    std::unique_ptr<Stream> stream = open_stream(on_read);
    return look.version.size ? std::make_shared<LateCopy>(std::move(stream), *look.version.size)
                             : random_access(*stream);
  }

  std::unique_ptr<Stream> open_stream(const OnRead& on_read) override {
    const WebLook& look = found();
    if (look.has_ranges || look.is_whole()) return in_ranges(look)->open_stream(on_read);
    return web_stream({resource_, look.version, look.start, session_.pool.stop_token()}, on_read);
  }

  FileVersion version() const override {
    if (!look_ || !look_->may_be_cached) return {};
    const WebVersion& own = look_->version;
    return {packed(Fingerprint::of(as_bytes(resource_->url().text()))),
            packed(own.size.value_or(0), own.etag, own.modified)};
  }

  uint64_t prefetch_version(uint64_t head) override { return look_ ? 0 : start_look(head); }

  uint64_t prefetch(uint64_t max_whole, uint64_t head) override {
    if (look_ && (look_->refusal || look_->is_whole())) return 0;
    const uint64_t guess = std::min(std::max(2 * session_.usual_size, 4 * web_look_bytes), max_whole);
    const uint64_t size = look_ ? look_->version.size.value_or(guess) : guess;
    return start_look(size <= max_whole ? std::max(size, head) : head);
  }

  void await_prefetch() override {
    if (!coming_.valid()) return;
    look_ = await(std::move(coming_));
    const uint64_t size = look_->version.size.value_or(2 * held_bytes());
    session_.usual_size = std::max(size, session_.usual_size / 16 * 15);
  }

  size_t held_bytes() const override { return look_ && look_->start ? look_->start->size() : 0; }

 private:
  uint64_t start_look(uint64_t bytes) {
    coming_ = session_.pool.start(
        [resource = resource_, bytes](Connection& connection) { return WebLook::at(*resource, connection, bytes); });
    return bytes;
  }

  const WebLook& found() {
    if (!look_ && !coming_.valid()) start_look(web_look_bytes);
    if (coming_.valid()) look_ = await(std::move(coming_));
    const std::optional<Error>& refusal = look_.value().refusal;
    if (!refusal) return *look_;
    if (refusal->failure() != Failure::not_found) throw Error(*refusal);
    throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory));
  }

  std::unique_ptr<StoredFile> in_ranges(const WebLook& look) const {
    auto read = [resource = resource_, wanted = look.version](Connection& connection, uint64_t first, uint64_t count) {
      return resource->read(connection, wanted, first, count);
    };
    return remote_file({label(), look.version.size.value(), {}, std::move(read)}, session_.pool, look.start);
  }

  std::shared_ptr<const WebResource> resource_;
  WebSession& session_;
  std::optional<WebLook> look_;
  std::future<WebLook> coming_;
};

}  // namespace

WebLook WebLook::at(const WebResource& resource, Connection& connection, uint64_t bytes) {
  Opening opening;
  connection.retry(resource.errand(), [&] {
    opening = opening_of(resource, connection, bytes, /*asks_range=*/true);
    // An empty file has no first byte.
    if (opening.head.status == 416 || first_byte_of(opening.head) != 0)
      opening = opening_of(resource, connection, bytes, /*asks_range=*/false);
  });
  const HttpResponse& head = opening.head;
  if ((head.status != 200 && head.status != 206) || first_byte_of(head) != 0) return {resource.refusal(head)};

  WebLook look{.version = WebVersion::of(head)};
  // The ranges of a body that was compressed on the way are not those of the file.
  if (is_encoded(head)) opening.bytes = {};
  if (opening.is_complete && !is_encoded(head)) look.version.size = opening.bytes.size();
  if (look.version.size && *look.version.size < opening.bytes.size()) throw resource.change();
  // Without a version, two ranges could be of different files.
  look.has_ranges = head.status == 206 && look.version.size && look.version.is_telling();
  look.is_page = lower_case(head.header("content-type")).starts_with("text/html") &&
                 trimmed(without_byte_order_mark(as_text(opening.bytes.bytes()))).starts_with('<');
  // A file that was written within this second may change again without a new time.
  look.may_be_cached =
      look.version.is_telling() && (look.version.modified.empty() || look.version.modified != head.header("date"));
  look.start = std::make_shared<MemorySource>(std::move(opening.bytes));
  return look;
}

std::unique_ptr<StoredFile> web_file(std::shared_ptr<const WebResource> resource, WebSession& session,
                                     std::optional<WebLook> look) {
  return std::make_unique<WebFile>(std::move(resource), session, std::move(look));
}

}  // namespace pixstat::inline fs
