#include "core/fs/web_stream.hpp"

#include <thread>

#include "core/base/error.hpp"
#include "core/base/fingerprint.hpp"
#include "core/fs/pipe.hpp"

namespace pixstat::inline fs {
namespace {

/// Each try starts at the first byte, and passes over what has been given. Those bytes must be the same again, so all
/// that is given is the content of one response, even where the server tells no version.
class Downloader {
 public:
  /// `download` must outlive it.
  Downloader(const WholeDownload& download, Connection::Take give)
      : download_(download), give_(std::move(give)), given_(download.start->size()) {
    given_hash_.add(download.start->bytes());
  }

  void run(Connection& connection) {
    uint64_t given_before = 0;
    const auto attempt = [&] {
      given_before = given_;
      const HttpResponse response = request(connection);
      const std::optional<uint64_t> size = download_.version.size;
      if (seen_ < given_ || (size && seen_ != size)) throw HttpError("the server sent too few bytes");
      // Such an end may be a cut, unless the next response ends there too.
      if (!size && !response.has_clear_end && std::exchange(last_end_, seen_) != seen_)
        throw HttpError("the server does not say where the file ends");
    };
    connection.retry(download_.resource->errand(), attempt, [&] { return given_ > given_before; });
  }

 private:
  HttpResponse request(Connection& connection) {
    seen_ = 0;
    seen_hash_ = {};
    HttpResponse response = download_.resource->get(
        connection,
        {.download = [this](const HttpResponse& head, Bytes piece) { take(head, piece); }, .decodes = true});
    if (response.status != 200) throw download_.resource->refusal(response);
    return response;
  }

  void take(const HttpResponse& head, Bytes piece) {
    if (head.status != 200) throw download_.resource->refusal(head);
    if (seen_ == 0 && !download_.version.may_be(WebVersion::of(head))) throw download_.resource->change();
    const size_t known = std::min<uint64_t>(given_ - seen_, piece.size());
    seen_hash_.add(piece.first(known));
    if (known > 0 && seen_ + known == given_ && seen_hash_.finish() != given_hash_.finish())
      throw download_.resource->change();
    seen_ += piece.size();
    given_ += piece.size() - known;
    given_hash_.add(piece.subspan(known));
    give_(piece.subspan(known));
  }

  const WholeDownload& download_;
  Connection::Take give_;
  uint64_t given_;
  Hasher given_hash_;
  /// Of the current response. The hash covers only what had been given before.
  uint64_t seen_ = 0;
  Hasher seen_hash_;
  std::optional<uint64_t> last_end_;
};

/// The download waits for its reader, and so has a thread of its own: in the pool, it could starve what the reader
/// waits for.
class WebStream final : public Stream {
 public:
  WebStream(WholeDownload download, StoredFile::OnRead on_read)
      : download_(std::move(download)), on_read_(std::move(on_read)) {}
  ~WebStream() override { stop_.request_stop(); }

 private:
  size_t fetch(uint64_t position, MutableBytes into) override {
    size_t count = download_.start->read_at(position, into);
    if (count == 0) {
      if (!thread_.joinable()) thread_ = std::jthread([this] { run(); });
      count = arriving_->read(into);
      if (count < into.size() && error_) std::rethrow_exception(error_);
    }
    if (on_read_) on_read_(count);
    return count;
  }

  void run() {
    try {
      Connection connection(stop_.get_token());
      Downloader(download_, [this](Bytes piece) { give(piece); }).run(connection);
    } catch (...) {
      error_ = std::current_exception();
    }
    pipe_.close();
  }

  void give(Bytes piece) {
    while (pipe_.is_full()) {
      std::unique_lock lock(mutex_);
      if (!room_.wait(lock, stop_.get_token(), [this] { return std::exchange(has_room_, false); })) throw cancelled();
    }
    pipe_.write(Buffer(piece));
  }

  void on_room() {
    const std::lock_guard lock(mutex_);
    has_room_ = true;
    room_.notify_one();
  }

  WholeDownload download_;
  StoredFile::OnRead on_read_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> forward_stop_{download_.stop, [this] { stop_.request_stop(); }};
  std::mutex mutex_;
  std::condition_variable_any room_;
  bool has_room_ = false;
  Pipe pipe_{[this] { on_room(); }};
  std::unique_ptr<Stream> arriving_ = pipe_.open(stop_.get_token());
  /// It is read only once the pipe is closed.
  std::exception_ptr error_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Stream> web_stream(WholeDownload download, StoredFile::OnRead on_read) {
  return std::make_unique<WebStream>(std::move(download), std::move(on_read));
}

}  // namespace pixstat::inline fs
