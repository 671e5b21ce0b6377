#include "core/storage/read_ahead.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <fcntl.h>
#include <sys/uio.h>

#include <future>
#include <optional>

#include "core/base/file.hpp"
#include "core/base/working.hpp"

namespace pixstat {
namespace {

/// A larger file is read in order, so the kernel's own read-ahead takes over.
constexpr off_t max_hinted_bytes = off_t{2} << 20;
/// A local open takes a few microseconds.
constexpr std::chrono::microseconds slow_open(200);

bool is_cold(const File& file) {
  char byte = 0;
  const iovec into{&byte, 1};
  return file.status().regular && ::preadv2(file.descriptor(), &into, 1, 0, RWF_NOWAIT) < 0 && errno == EAGAIN;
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

class ReadAhead::Openers {
 public:
  Openers(const AllowedRoots& roots, size_t threads) : roots_(roots), threads_(threads) {}

  bool is_slow(const std::string& location, bool will_be_read) const try {
    const auto start = std::chrono::steady_clock::now();
    const File file = File::open(location);
    if (std::chrono::steady_clock::now() - start > slow_open) return true;
    roots_.check(file, "");
    return will_be_read && is_cold(file);
  } catch (const std::runtime_error&) {
    return false;  // The file's worker will say what is wrong with it.
  }

  void open(StoredFile& stored, bool will_be_read) {
    std::call_once(started_, [&] { pool_.emplace(threads_); });
    std::packaged_task task([this, location = *stored.location(), label = stored.label(), will_be_read] {
      File file = File::open(location);
      roots_.check(file, label);
      if (will_be_read) ::posix_fadvise(file.descriptor(), 0, max_hinted_bytes, POSIX_FADV_WILLNEED);
      return file;
    });
    const auto early = std::make_shared<EarlyFile>();
    early->file = task.get_future();
    boost::asio::post(*pool_, [task = std::move(task)]() mutable { task(); });
    stored.open_next_with([early] {
      const Waiting waiting;
      return early->file.get();
    });
  }

 private:
  const AllowedRoots& roots_;
  size_t threads_;
  std::once_flag started_;
  std::optional<boost::asio::thread_pool> pool_;
};

// A core decodes several photographs during one open on a network disk.
ReadAhead::ReadAhead(const AllowedRoots& roots, size_t workers)
    : openers_(std::make_shared<Openers>(roots, std::clamp<size_t>(8 * workers, 16, 256))) {}

void ReadAhead::start(std::span<StoredFile* const> files, bool will_be_read) {
  if (files.size() < 2 || !openers_->is_slow(*files.back()->location(), will_be_read)) return;
  for (StoredFile* const file : files) {
    if (EarlyFile::has_room()) openers_->open(*file, will_be_read);
  }
}

}  // namespace pixstat
