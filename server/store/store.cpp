#include "server/store/store.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>

#include "core/base/database.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline storing {
namespace {

/// Each leads from the version that is its index to the next. A new store takes them all.
constexpr std::array schema_steps{
    "CREATE TABLE jobs (id TEXT PRIMARY KEY, request TEXT NOT NULL, status TEXT NOT NULL, created_ms INTEGER, "
    "ended_ms INTEGER, strikes INTEGER, failure TEXT, message TEXT, images INTEGER, bytes INTEGER, "
    "running_ms INTEGER, result TEXT)",

    // Version 1 had this table only from its first manifest on, and an error's globs in place of a result.
    "CREATE TABLE IF NOT EXISTS manifests (id TEXT, format TEXT, number INTEGER, piece BLOB, "
    "PRIMARY KEY (id, format, number));"
    "CREATE TRIGGER expire_manifests AFTER DELETE ON jobs BEGIN DELETE FROM manifests WHERE id = old.id; END;"
    "DELETE FROM manifests WHERE id NOT IN (SELECT id FROM jobs);"
    "ALTER TABLE jobs ADD COLUMN advice TEXT;"
    R"(UPDATE jobs SET advice = '{"advice": [{"options": {"exclude": ' || result || '}, "note": "without them"}]}', )"
    "result = '' WHERE status = 'failed' AND result != ''",

    // Large values have tables of their own, so that a list reads none of them. A dataset's row outlives its versions,
    // so that no number is given out twice.
    R"(CREATE TABLE datasets (name TEXT PRIMARY KEY, last_number INTEGER NOT NULL, versions INTEGER NOT NULL);
    CREATE TABLE versions (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, version TEXT NOT NULL,
      saved_ms INTEGER NOT NULL, identity TEXT NOT NULL, numbers TEXT NOT NULL, UNIQUE (name, version));
    CREATE INDEX versions_in_order ON versions (name, id);
    CREATE TABLE documents (id INTEGER PRIMARY KEY, document TEXT NOT NULL);
    CREATE TABLE fingerprints (id INTEGER, fingerprint TEXT, choice TEXT NOT NULL, PRIMARY KEY (id, fingerprint))
      WITHOUT ROWID;
    CREATE INDEX fingerprints_by_value ON fingerprints (fingerprint);
    CREATE TRIGGER delete_version AFTER DELETE ON versions BEGIN
      DELETE FROM documents WHERE id = old.id;
      DELETE FROM fingerprints WHERE id = old.id;
      UPDATE datasets SET versions = versions - 1 WHERE name = old.name;
    END;
    ALTER TABLE jobs ADD COLUMN counted TEXT;
    ALTER TABLE jobs ADD COLUMN saved_version TEXT;
    ALTER TABLE jobs ADD COLUMN created_version INTEGER;
    CREATE TABLE watches (name TEXT PRIMARY KEY, watch TEXT NOT NULL);
    CREATE TABLE watch_data (name TEXT, kind TEXT, data BLOB NOT NULL, PRIMARY KEY (name, kind));
    CREATE TRIGGER delete_watch AFTER DELETE ON watches BEGIN DELETE FROM watch_data WHERE name = old.name; END;)"};
constexpr int64_t store_version = schema_steps.size();

SQLite::Database open_and_migrate(const std::string& folder) {
  if (!folder.empty()) std::filesystem::create_directories(folder);
  // The store keeps SQLite's rollback journal, which also works over NFS: writes are few.
  // An empty path gives a temporary database.
  const std::string path = folder.empty() ? "" : std::filesystem::absolute(folder) / job_store_file_name;
  SQLite::Database database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX,
                            database_busy_timeout_ms);
  const int64_t version = database.execAndGet("PRAGMA user_version").getInt64();
  if (version > store_version) {
    throw Error(Failure::data,
                fmt::format("the store in {} has version {}, from a newer pixstat, and this one reads up "
                            "to {}; upgrade, or name another --state",
                            printable(folder), version, store_version));
  }
  // A commit is the deletion of the journal. By default that is not synced, so a power cut could undo it.
  database.exec("PRAGMA synchronous = EXTRA");
  if (version == store_version) return database;
  SQLite::Transaction transaction(database, SQLite::TransactionBehavior::IMMEDIATE);
  for (auto step = static_cast<size_t>(std::max<int64_t>(version, 0)); step < schema_steps.size(); ++step)
    database.exec(schema_steps.at(step));
  database.exec(fmt::format("PRAGMA user_version = {}", store_version));
  transaction.commit();
  return database;
}

SQLite::Database open_store(const std::string& folder) {
  const auto unusable = [&](std::string_view reason) {
    return Error(Failure::data, fmt::format("cannot store jobs in {}: {}", printable(folder), reason));
  };
  try {
    return open_and_migrate(folder);
  } catch (const SQLite::Exception& error) {
    throw unusable(error.what());
  } catch (const std::system_error& error) {
    throw unusable(error.code().message());
  }
}

}  // namespace

int64_t now_ms() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

StoreError::StoreError(const SQLite::Exception& cause)
    : Error(Failure::internal, fmt::format("the server's store failed: {}", cause.what())),
      is_locked_(cause.getErrorCode() == SQLITE_BUSY) {}

Store::Store(std::string folder) : folder_(std::move(folder)), database_(open_store(folder_)) {}

void Store::require_folder(std::string_view what) const {
  if (!folder_.empty()) return;
  throw Error(Failure::usage,
              fmt::format("this server keeps nothing when it stops, so it cannot {}; start it with --state DIR", what));
}

}  // namespace pixstat::inline storing
