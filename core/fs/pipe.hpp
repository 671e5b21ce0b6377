#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>

#include "core/fs/stored_file.hpp"

namespace pixstat::inline fs {

/// Carries bytes from a writer that must never wait, such as a socket's thread, to a scan.
class Pipe {
 public:
  /// `on_room` is called, on the reader's thread, when a full pipe has room again.
  explicit Pipe(std::function<void()> on_room) : on_room_(std::move(on_room)) {}

  /// The writer should then hold back.
  bool is_full() const;
  /// Whether it is full or closed, so that a reader has work.
  bool is_ready() const;
  /// Whether a reader has waited for the writer for some time.
  bool is_stalled() const;
  void write(Buffer piece);
  /// All is written. A writer that gives up stops the scan instead, so that a cut is never taken for the end.
  void close();

  /// For the one reader, whose reads wait, and throw Error on `stop`. The pipe must outlive the result.
  std::unique_ptr<Stream> open(std::stop_token stop);
  std::unique_ptr<StoredFile> as_file(std::string label, std::stop_token stop);

 private:
  class Reader;
  size_t read(MutableBytes into, const std::stop_token& stop);

  std::function<void()> on_room_;
  mutable std::mutex mutex_;
  std::condition_variable_any written_;
  std::deque<Buffer> pieces_;
  /// Into the first piece.
  size_t offset_ = 0;
  bool closed_ = false;
  std::optional<std::chrono::steady_clock::time_point> waiting_since_;
};

}  // namespace pixstat::inline fs
