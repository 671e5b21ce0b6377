#include "core/cache/cache.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/vfs.h>

#include <filesystem>
#include <thread>

#include "core/base/database.hpp"
#include "core/base/fingerprint.hpp"
#include "core/base/limits.hpp"
#include "core/base/packing.hpp"
#include "core/base/text.hpp"
#include "core/base/working.hpp"
#include "core/cache/build_id.hpp"

namespace pixstat::inline cache {
namespace {

using namespace std::chrono_literals;

constexpr auto write_interval = 250ms;
constexpr auto pause_after_error = 60s;
constexpr size_t max_pending_bytes = size_t{4} << 20;
constexpr uint64_t page_bytes = 4096;

int64_t today() {
  return std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()).time_since_epoch().count();
}

/// SQLite does not notice a flipped bit in a value.
std::string checksum(std::string_view slot, std::string_view contents) {
  Fingerprint sum = Fingerprint::of(as_bytes(slot));
  sum += Fingerprint::of(as_bytes(contents));
  return packed(sum);
}

/// The write-ahead log lets processes read while one writes, but needs memory that they share.
bool is_on_network(const std::string& folder) {
  struct statfs status {};
  return ::statfs(folder.c_str(), &status) == 0 && status.f_type == NFS_SUPER_MAGIC;
}

/// SQLITE_ERROR means that a table does not have the expected columns.
bool is_damage(const SQLite::Exception& error) {
  const int code = error.getErrorCode();
  return code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
}

void use_write_ahead_log(SQLite::Database& database) {
  // If two processes change the mode at once, one fails without waiting.
  for (const auto end = std::chrono::steady_clock::now() + 1s;; std::this_thread::sleep_for(10ms)) {
    const int code = database.tryExec("PRAGMA journal_mode = WAL");
    if (code != SQLITE_BUSY || std::chrono::steady_clock::now() > end) return database.check(code);
  }
}

}  // namespace

Cache::Cache(std::string folder, Warn warn) : folder_(std::move(folder)), warn_(std::move(warn)) {
  build_ids();  // Before any library is loaded on demand.
}

Cache::~Cache() = default;

void Cache::open() {
  std::string path;
  if (!folder_.empty()) {
    std::filesystem::create_directories(folder_);
    path = std::filesystem::absolute(folder_) / cache_file_name;
  }
  database_ = std::make_unique<SQLite::Database>(
      path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX, database_busy_timeout_ms);
  database_->exec("PRAGMA synchronous = OFF");  // Damage from a power failure is detected and rebuilt.
  if (!folder_.empty() && !is_on_network(folder_)) use_write_ahead_log(*database_);
  database_->exec(fmt::format("PRAGMA max_page_count = {}", limits::cache_bytes / page_bytes));
  // With row IDs, the records lie in the order of the scan, and only the small slots are searched.
  database_->exec("CREATE TABLE IF NOT EXISTS entries (slot BLOB PRIMARY KEY, day INTEGER, record BLOB)");
  database_->exec("CREATE TABLE IF NOT EXISTS swept (day INTEGER)");
  select_ = std::make_unique<SQLite::Statement>(*database_, "SELECT day, record FROM entries WHERE slot = ?");
}

void Cache::clear() {
  select_.reset();
  read_transaction_.reset();
  const auto database = std::move(database_);
  sqlite3_db_config(database->getHandle(), SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr);
  database->exec("VACUUM");
}

void Cache::attempt(Clock::time_point& disabled_until, const std::function<void()>& use) {
  if (Clock::now() < disabled_until) return;
  // SQLite maps a file, and cutting that one short is a crash that no image caused.
  const Working no_image({Working::current().observer, ""});
  try {
    try {
      if (!select_) open();
      use();
    } catch (const SQLite::Exception& error) {
      if (!database_ || !is_damage(error)) throw;
      warn("is damaged and was cleared");
      clear();
    }
    return;
  } catch (const SQLite::Exception& error) {
    warn(fmt::format("cannot be used ({})", error.what()));
  } catch (const std::system_error& error) {
    warn(fmt::format("cannot be used ({})", error.code().message()));
  }
  disabled_until = Clock::now() + pause_after_error;
}

void Cache::warn(std::string_view problem) {
  if (Clock::now() < silent_until_) return;
  silent_until_ = Clock::now() + pause_after_error;
  warn_(fmt::format("the cache{} {}; the results are not affected", folder_.empty() ? "" : " in " + printable(folder_),
                    problem));
}

std::optional<std::string> Cache::find(const Key& key) {
  std::optional<std::string> value = look_up(key);
  ++(value ? hits_ : misses_);
  return value;
}

std::optional<std::string> Cache::look_up(const Key& key) {
  std::unique_lock lock(mutex_);
  std::string record;
  int64_t day = 0;
  if (Clock::now() > next_write_) write_pending();
  attempt(reading_disabled_until_, [&] {
    if (!read_transaction_) read_transaction_ = std::make_unique<SQLite::Transaction>(*database_);
    select_->tryReset();
    select_->bind(1, key.slot.data(), static_cast<int>(key.slot.size()));
    while (select_->executeStep()) {
      day = select_->getColumn(0).getInt64();
      record = select_->getColumn(1).getString();
    }
  });
  lock.unlock();
  const std::string_view contents = std::string_view(record).substr(std::min(record.size(), sizeof(Fingerprint)));
  const bool is_intact = !record.empty() && record.starts_with(checksum(key.slot, contents));
  if (!is_intact && !record.empty()) {
    lock.lock();
    warn("has a damaged entry, which will be rebuilt");
  }
  const std::string version = packed(key.version);
  if (!is_intact || !contents.starts_with(version)) return std::nullopt;
  std::string value(contents.substr(version.size()));
  if (day != today()) {
    lock.lock();
    queue({key.slot, std::move(record)});
  }
  return value;
}

void Cache::store(const Key& key, std::string_view value) {
  if (value.size() > limits::cache_entry_bytes) return;
  const std::string contents = packed(key.version).append(value);
  Entry entry{key.slot, checksum(key.slot, contents) + contents};
  const std::lock_guard lock(mutex_);
  queue(std::move(entry));
}

void Cache::flush() {
  const std::lock_guard lock(mutex_);
  write_pending();
}

void Cache::queue(Entry entry) {
  pending_bytes_ += entry.record.size();
  pending_.push_back(std::move(entry));
  if (pending_bytes_ > max_pending_bytes || Clock::now() > next_write_) write_pending();
}

void Cache::write_pending() {
  const auto write = [&] {
    // A deferred transaction that starts to write would not wait for the lock.
    SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
    expire();
    SQLite::Statement replace(*database_, fmt::format("REPLACE INTO entries VALUES (?, {}, ?)", today()));
    for (const Entry& entry : pending_) {
      replace.bindNoCopy(1, entry.slot.data(), static_cast<int>(entry.slot.size()));
      replace.bindNoCopy(2, entry.record.data(), static_cast<int>(entry.record.size()));
      replace.exec();
      replace.reset();
    }
    transaction.commit();
  };
  read_transaction_.reset();
  if (!pending_.empty()) attempt(writing_disabled_until_, write);
  pending_.clear();
  pending_bytes_ = 0;
  next_write_ = Clock::now() + write_interval;
}

void Cache::expire() {
  const auto number = [&](const char* query) { return database_->execAndGet(query).getInt64(); };
  const auto remove_older_than = [&](int64_t days) {
    database_->exec(fmt::format("DELETE FROM entries WHERE day < {}", today() - days));
  };
  const auto used_bytes = [&] {
    return static_cast<uint64_t>(number("PRAGMA page_count") - number("PRAGMA freelist_count")) * page_bytes;
  };
  if (number("SELECT max(day) FROM swept") == today()) return;
  database_->exec(fmt::format("DELETE FROM swept; INSERT INTO swept VALUES ({})", today()));
  remove_older_than(limits::cache_days);
  for (int64_t age = limits::cache_days / 2; age > 0 && used_bytes() > limits::cache_bytes / 2; age /= 2)
    remove_older_than(age);
}

}  // namespace pixstat::inline cache
