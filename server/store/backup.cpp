#include "server/store/backup.hpp"

#include <SQLiteCpp/Backup.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <filesystem>
#include <optional>

#include "core/base/database.hpp"
#include "core/base/sleep.hpp"

namespace pixstat::inline storing {
namespace {

/// 4 MiB, which a request waits for at most.
constexpr int pages_per_step = 1024;

/// Because it reads through the store's own connection, SQLite carries later writes over, and never starts again.
class RunningBackup {
 public:
  RunningBackup(Store& store, SQLite::Database& copy) : store_(store) {
    store_.read([&](SQLite::Database& source) { backup_.emplace(copy, source); });
  }
  RunningBackup(const RunningBackup&) = delete;
  RunningBackup& operator=(const RunningBackup&) = delete;
  ~RunningBackup() {  // NOLINT(bugprone-exception-escape): ending a backup throws nothing
    store_.read([&](SQLite::Database& /*source*/) { backup_.reset(); });
  }

  /// Returns whether the copy is complete.
  bool step() {
    return store_.read([&](SQLite::Database& /*source*/) { return backup_->executeStep(pages_per_step); }) ==
           SQLITE_DONE;
  }

 private:
  Store& store_;
  std::optional<SQLite::Backup> backup_;
};

}  // namespace

File back_up(Store& store, const std::stop_token& stop) try {
  store.require_folder("make a backup");
  // One name for all, so that the next backup removes what a killed one has left.
  static std::mutex naming;
  const std::string path = fmt::format("{}/{}-backup", store.folder(), job_store_file_name);
  std::unique_lock lock(naming);
  std::filesystem::remove(path);
  SQLite::Database copy(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
  copy.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  File file = File::open(path);
  std::filesystem::remove(path);
  lock.unlock();

  for (RunningBackup backup(store, copy); !backup.step();) {
    if (!sleep_unless_stopped(std::chrono::milliseconds(1), stop))
      throw Error(Failure::cancelled, "the backup was cancelled");
  }
  return file;
} catch (const SQLite::Exception& error) {
  throw StoreError(error);
}

}  // namespace pixstat::inline storing
