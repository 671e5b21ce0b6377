#include "core/cache/cache.hpp"

#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <filesystem>
#include <thread>

#include "core/base/fingerprint.hpp"
#include "core/base/limits.hpp"
#include "core/base/packing.hpp"
#include "core/base/text.hpp"
#include "core/cache/build_id.hpp"
#include "core/cache/database.hpp"
#include "core/scan/current_file.hpp"

namespace pixstat {
namespace {

using namespace std::chrono_literals;
using Cause = DatabaseError::Cause;

constexpr auto write_interval = 250ms;
constexpr auto rest_after_fault = 60s;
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

void use_write_ahead_log(Database& database) {
  // Of two processes that change the mode at once, one fails without waiting.
  for (const auto end = std::chrono::steady_clock::now() + 1s;; std::this_thread::sleep_for(10ms)) {
    try {
      return database.run("PRAGMA journal_mode = WAL");
    } catch (const DatabaseError& error) {
      if (error.cause() != Cause::busy || std::chrono::steady_clock::now() > end) throw;
    }
  }
}

void set_up(Database& database, const std::string& folder) {
  database.run("PRAGMA synchronous = OFF");  // What a power cut damages is found out, and made again.
  if (!folder.empty() && !is_on_network(folder)) use_write_ahead_log(database);
  database.run(fmt::format("PRAGMA max_page_count = {}", limits::cache_bytes / page_bytes));
  database.run("CREATE TABLE IF NOT EXISTS entries (slot BLOB PRIMARY KEY, day INTEGER, record BLOB) WITHOUT ROWID");
  database.run("CREATE TABLE IF NOT EXISTS swept (day INTEGER)");
}

}  // namespace

Cache::Cache(std::string folder, Warn warn) : folder_(std::move(folder)), warn_(std::move(warn)) {
  build_ids();  // Now, before any library is loaded on need.
}

Cache::~Cache() = default;

void Cache::open() {
  std::string path;
  if (!folder_.empty()) {
    std::filesystem::create_directories(folder_);
    path = std::filesystem::absolute(folder_) / cache_file_name;
  }
  auto database = std::make_unique<Database>(path);
  try {
    set_up(*database, folder_);
  } catch (const DatabaseError& error) {
    if (error.cause() != Cause::damaged) throw;
    warn("is damaged, and was emptied");
    database->reset();
    set_up(*database, folder_);
  }
  database_ = std::move(database);
}

void Cache::attempt(Clock::time_point& rest_until, const std::function<void()>& use) {
  if (Clock::now() < rest_until) return;
  const CurrentFile no_image("",
                             "");  // SQLite maps a file, and cutting that one short is a crash that no image caused.
  try {
    if (!database_) open();
    try {
      use();
    } catch (const DatabaseError& error) {
      if (error.cause() != Cause::damaged) throw;
      warn("is damaged, and was emptied");
      std::exchange(database_, nullptr)->reset();
    }
    return;
  } catch (const DatabaseError& error) {
    warn(fmt::format("cannot be used ({})", error.what()));
  } catch (const std::system_error& error) {
    warn(fmt::format("cannot be used ({})", error.code().message()));
  }
  rest_until = Clock::now() + rest_after_fault;
}

void Cache::warn(std::string_view fault) {
  if (Clock::now() < silent_until_) return;
  silent_until_ = Clock::now() + rest_after_fault;
  warn_(fmt::format("the cache{} {}; that costs only time", folder_.empty() ? "" : " in " + printable(folder_), fault));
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
  attempt(reading_rests_until_, [&] {
    database_->begin_reading();
    database_->run("SELECT day, record FROM entries WHERE slot = ?", {as_bytes(key.slot)}, [&](const auto& row) {
      day = row.integer(0);
      record = row.text(1);
    });
  });
  lock.unlock();
  const std::string_view contents = std::string_view(record).substr(std::min(record.size(), sizeof(Fingerprint)));
  const bool is_whole = !record.empty() && record.starts_with(checksum(key.slot, contents));
  if (!is_whole && !record.empty()) {
    lock.lock();
    warn("has a damaged entry, which is made again");
  }
  const std::string version = packed(key.version);
  if (!is_whole || !contents.starts_with(version)) return std::nullopt;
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
    expire();
    for (const Entry& entry : pending_) {
      database_->run("REPLACE INTO entries VALUES (?, ?, ?)", {as_bytes(entry.slot), today(), as_bytes(entry.record)});
    }
  };
  if (database_) database_->end_reading();
  if (!pending_.empty()) attempt(writing_rests_until_, [&] { database_->transaction(write); });
  pending_.clear();
  pending_bytes_ = 0;
  next_write_ = Clock::now() + write_interval;
}

void Cache::expire() {
  Database& database = *database_;
  if (database.number("SELECT day FROM swept") == today()) return;
  database.run("DELETE FROM swept");
  database.run("INSERT INTO swept VALUES (?)", {today()});
  database.run("DELETE FROM entries WHERE day < ?", {today() - limits::cache_days});
  const auto used_bytes = [&] {
    return static_cast<uint64_t>(database.number("PRAGMA page_count") - database.number("PRAGMA freelist_count")) *
           page_bytes;
  };
  for (int64_t age = limits::cache_days / 2; age > 0 && used_bytes() > limits::cache_bytes / 2; age /= 2) {
    database.run("DELETE FROM entries WHERE day < ?", {today() - age});
  }
}

}  // namespace pixstat
