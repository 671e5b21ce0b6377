#pragma once

#include <oneapi/tbb/mutex.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace SQLite {
class Database;
class Statement;
class Transaction;
}  // namespace SQLite

namespace pixstat::inline cache {

/// Stores per-file results between scans. Threads and processes may share one cache. An error only causes a warning
/// and a slower scan: no call throws, and a damaged entry is never returned.
class Cache {
 public:
  struct Key {
    /// Which file, and how it was read. A slot holds one entry.
    std::string slot;
    /// Changes whenever the file does.
    std::string version;
  };
  using Warn = std::function<void(const std::string& message)>;

  /// Without a folder, it lasts as long as the process.
  Cache(std::string folder, Warn warn);
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache();

  std::optional<std::string> find(const Key& key);
  /// Is not counted as a hit or a miss.
  bool has(const Key& key) { return look_up(key).has_value(); }
  /// Entries are written together, a few times a second.
  void store(const Key& key, std::string_view value);
  void flush();

  uint64_t hits() const { return hits_; }
  uint64_t misses() const { return misses_; }

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::string slot;
    std::string record;
  };

  void open();
  /// Empties the database, even if it is damaged.
  void clear();
  std::optional<std::string> look_up(const Key& key);
  void queue(Entry entry);
  void write_pending();
  void expire();
  /// Runs `use` on the database, unless it failed recently. A failure turns the cache off until `disabled_until`.
  void attempt(Clock::time_point& disabled_until, const std::function<void()>& use);
  void warn(std::string_view problem);

  std::string folder_;
  Warn warn_;
  std::atomic<uint64_t> hits_ = 0;
  std::atomic<uint64_t> misses_ = 0;

  /// It spins before it sleeps, since a lookup is shorter than waking a thread.
  tbb::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
  /// Null until the tables are set up.
  std::unique_ptr<SQLite::Statement> select_;
  /// Lookups between two writes share one transaction, which is much faster than one each.
  std::unique_ptr<SQLite::Transaction> read_transaction_;
  std::vector<Entry> pending_;
  size_t pending_bytes_ = 0;
  Clock::time_point next_write_;
  Clock::time_point reading_disabled_until_;
  Clock::time_point writing_disabled_until_;
  Clock::time_point silent_until_;
};

}  // namespace pixstat::inline cache
