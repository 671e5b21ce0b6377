#include "core/fs/read_ahead.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <fcntl.h>
#include <sys/uio.h>

#include <future>
#include <thread>

#include "core/base/file.hpp"
#include "core/base/working.hpp"

namespace pixstat::inline fs {
namespace {

/// A larger file is read in order, so the kernel's own read-ahead takes over.
constexpr off_t max_hinted_bytes = off_t{2} << 20;
/// A local open takes a few microseconds.
constexpr std::chrono::microseconds slow_open(200);

struct Probe {
  bool is_slow;
  /// The file is not in the page cache.
  bool is_cold;
};

Probe probe(const StoredFile& stored, const AllowedRoots& roots) {
  const auto start = std::chrono::steady_clock::now();
  const File file = File::open(*stored.location());
  const bool is_slow = std::chrono::steady_clock::now() - start > slow_open;
  roots.check(file, "");
  char byte = 0;
  const iovec into{&byte, 1};
  return {is_slow,
          file.status().regular && ::preadv2(file.descriptor(), &into, 1, 0, RWF_NOWAIT) < 0 && errno == EAGAIN};
}

}  // namespace

/// A descriptor that waits for its worker. Together, all scans leave most of the process's descriptors to others.
struct EarlyFile {
  static inline std::atomic<uint64_t> count = 0;

  static bool has_room() {
    static const uint64_t limit = allow_all_descriptors() / 4;
    return count < limit;
  }

  EarlyFile() { ++count; }
  EarlyFile(const EarlyFile&) = delete;
  EarlyFile& operator=(const EarlyFile&) = delete;
  ~EarlyFile() { --count; }

  std::future<File> file;
};

/// Not Asio's thread_pool, whose constructor hangs if the system refuses a thread.
class ReadAhead::Openers {
 public:
  explicit Openers(size_t count) : count_(count) {}
  Openers(const Openers&) = delete;
  Openers& operator=(const Openers&) = delete;
  ~Openers() { context_.stop(); }

  /// Starts them at the first call. If the system cannot spare them all, the scan needs what it has.
  bool are_running() {
    std::call_once(started_, [this] {
      try {
        while (threads_.size() < count_) threads_.emplace_back([this] { context_.run(); });
      } catch (const std::system_error&) {
        context_.stop();
        threads_.clear();
      }
    });
    return !threads_.empty();
  }

  void run(std::packaged_task<File()> task) {
    boost::asio::post(context_, [task = std::move(task)]() mutable { task(); });
  }

 private:
  size_t count_;
  std::once_flag started_;
  boost::asio::io_context context_;
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work_{context_.get_executor()};
  std::vector<std::jthread> threads_;
};

// A core decodes several photographs during one open on a network disk.
ReadAhead::ReadAhead(const AllowedRoots& roots, size_t workers)
    : roots_(roots), openers_(std::make_shared<Openers>(std::clamp<size_t>(8 * workers, 16, 256))) {}

void ReadAhead::start(std::span<StoredFile* const> files, bool will_be_read) try {
  if (files.size() < 2) return;
  const Probe last = probe(*files.back(), roots_);
  // One slow open may only mean that this thread was interrupted.
  const bool uses_threads = last.is_slow && probe(*files.front(), roots_).is_slow && openers_->are_running();
  if (!uses_threads && !(last.is_cold && will_be_read)) return;

  for (StoredFile* const stored : files) {
    if (!EarlyFile::has_room()) return;
    std::packaged_task<File()> task(
        [&roots = roots_, location = *stored->location(), label = stored->label(), will_be_read] {
          File file = File::open(location);
          roots.check(file, label);
          if (will_be_read) ::posix_fadvise(file.descriptor(), 0, max_hinted_bytes, POSIX_FADV_WILLNEED);
          return file;
        });
    const auto early = std::make_shared<EarlyFile>();
    early->file = task.get_future();
    uses_threads ? openers_->run(std::move(task)) : task();
    stored->open_next_with([early] {
      const Waiting waiting;
      return early->file.get();
    });
  }
} catch (const std::exception&) {
  return;  // A file's worker will say what is wrong with it.
}

}  // namespace pixstat::inline fs
