#include "core/fs/pipe.hpp"

#include <algorithm>

#include "core/base/working.hpp"

namespace pixstat::inline fs {
namespace {

constexpr size_t max_pieces = 16;
constexpr std::chrono::milliseconds stall_time(250);

}  // namespace

class Pipe::Reader : public Stream {
 public:
  Reader(Pipe& pipe, std::stop_token stop) : pipe_(pipe), stop_(std::move(stop)) {}

 private:
  size_t fetch(uint64_t /*position*/, MutableBytes into) override { return pipe_.read(into, stop_); }

  Pipe& pipe_;
  std::stop_token stop_;
};

bool Pipe::is_full() const {
  const std::lock_guard lock(mutex_);
  return pieces_.size() >= max_pieces;
}

bool Pipe::is_ready() const {
  const std::lock_guard lock(mutex_);
  return closed_ || pieces_.size() >= max_pieces;
}

bool Pipe::is_stalled() const {
  const std::lock_guard lock(mutex_);
  return waiting_since_ && std::chrono::steady_clock::now() - *waiting_since_ > stall_time;
}

void Pipe::write(Buffer piece) {
  const std::lock_guard lock(mutex_);
  if (piece.size() > 0) pieces_.push_back(std::move(piece));
  written_.notify_one();
}

void Pipe::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  written_.notify_one();
}

std::unique_ptr<StoredFile> Pipe::as_file(std::string label, std::stop_token stop) {
  struct PipeFile final : StoredFile {
    PipeFile(std::string name, std::unique_ptr<Stream> reader)
        : StoredFile(std::move(name)), stream(std::move(reader)) {}
    SharedBytes open(const OnRead& /*on_read*/) override { return nullptr; }
    std::unique_ptr<Stream> open_stream(const OnRead& /*on_read*/) override { return std::move(stream); }

    std::unique_ptr<Stream> stream;
  };
  return std::make_unique<PipeFile>(std::move(label), open(std::move(stop)));
}

std::unique_ptr<Stream> Pipe::open(std::stop_token stop) {
  return std::make_unique<Reader>(*this, std::move(stop));
}

size_t Pipe::read(MutableBytes into, const std::stop_token& stop) {
  const Waiting waiting;
  std::unique_lock lock(mutex_);
  waiting_since_ = std::chrono::steady_clock::now();
  written_.wait(lock, stop, [this] { return closed_ || !pieces_.empty(); });
  waiting_since_.reset();
  if (stop.stop_requested()) throw cancelled();
  if (pieces_.empty()) return 0;
  const size_t count = std::min(into.size(), pieces_.front().size() - offset_);
  std::copy_n(pieces_.front().data() + offset_, count, into.data());
  offset_ += count;
  if (offset_ == pieces_.front().size()) {
    pieces_.pop_front();
    offset_ = 0;
    if (pieces_.size() == max_pieces / 2) on_room_();
  }
  return count;
}

}  // namespace pixstat::inline fs
