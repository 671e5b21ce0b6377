#include "server/jobs/job_store.hpp"

#include <SQLiteCpp/Transaction.h>
#include <SQLiteCpp/VariadicBind.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

#include "core/base/database.hpp"
#include "core/base/text.hpp"
#include "core/options/advice_json.hpp"

namespace pixstat::inline jobs {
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
    "result = '' WHERE status = 'failed' AND result != ''"};
constexpr int64_t store_version = schema_steps.size();

template <class Enum, size_t Count>
Enum named(const std::array<std::string_view, Count>& names, std::string_view name) {
  const auto* const found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw SQLite::Exception("a job's record is damaged");
  return static_cast<Enum>(found - names.begin());
}

SQLite::Database open(const std::string& folder) {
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
  if (version == store_version) return database;
  SQLite::Transaction transaction(database, SQLite::TransactionBehavior::IMMEDIATE);
  for (auto step = static_cast<size_t>(std::max<int64_t>(version, 0)); step < schema_steps.size(); ++step)
    database.exec(schema_steps.at(step));
  database.exec(fmt::format("PRAGMA user_version = {}", store_version));
  transaction.commit();
  return database;
}

std::string json_of(const std::vector<Advice>& advice) {
  Json json = Json::object();
  write_advice(advice, json);
  return json_text(json);
}

std::vector<Advice> advice_in(const std::string& text) try {
  if (text.empty()) return {};
  return read_advice(Json::parse(text));
} catch (const Json::exception&) {
  throw SQLite::Exception("a job's record is damaged");
}

Error unusable(const std::string& folder, std::string_view reason) {
  return {Failure::data, fmt::format("cannot store jobs in {}: {}", printable(folder), reason)};
}

}  // namespace

JobStore::JobStore(const std::string& folder) try : database_(open(folder)) {
} catch (const SQLite::Exception& error) {
  throw unusable(folder, error.what());
} catch (const std::system_error& error) {
  throw unusable(folder, error.code().message());
}

std::vector<Job> JobStore::load() {
  std::vector<Job> jobs;
  SQLite::Statement rows(
      database_,
      "SELECT id, request, status, created_ms, ended_ms, strikes, failure, message, images, bytes, running_ms, "
      "iif(status = 'failed', advice, '') FROM jobs ORDER BY rowid");
  const auto text = [&](int column) { return rows.getColumn(column).getString(); };
  const auto integer = [&](int column) { return rows.getColumn(column).getInt64(); };
  while (rows.executeStep()) {
    Job job{text(0), text(1), named<JobStatus>(job_status_names, text(2)), integer(3), integer(4), integer(5)};
    if (!text(6).empty()) job.error.emplace(named<Failure>(failure_names, text(6)), text(7), advice_in(text(11)));
    job.images = static_cast<uint64_t>(integer(8));
    job.bytes = static_cast<uint64_t>(integer(9));
    job.running_ms = integer(10);
    if (job.status == JobStatus::done) job.total_bytes = job.bytes;
    jobs.push_back(std::move(job));
  }
  return jobs;
}

void JobStore::save_manifest(const std::string& id, const Manifest& manifest) {
  SQLite::Statement insert(database_, "INSERT OR REPLACE INTO manifests VALUES (?, ?, ?, ?)");
  for (size_t format = 0; format < manifest_format_names.size(); ++format) {
    int64_t number = 0;
    write_manifest(manifest, static_cast<ManifestFormat>(format), [&](std::string_view piece) {
      insert.reset();
      SQLite::bind(insert, id, std::string(manifest_format_names.at(format)), number++);
      insert.bind(4, piece.data(), static_cast<int>(piece.size()));
      insert.exec();
    });
  }
}

std::optional<ManifestPiece> JobStore::manifest_piece(const std::string& id, ManifestFormat format, int64_t number) {
  SQLite::Statement row(database_,
                        "SELECT piece, number = (SELECT max(number) FROM manifests WHERE id = ?1 AND format = ?2) "
                        "FROM manifests WHERE id = ?1 AND format = ?2 AND number = ?3");
  SQLite::bind(row, id, std::string(manifest_format_names.at(static_cast<size_t>(format))), number);
  if (!row.executeStep()) return std::nullopt;
  return ManifestPiece{row.getColumn(0).getString(), row.getColumn(1).getInt() != 0};
}

void JobStore::save(const Job& job, std::string_view result, const Manifest* manifest) {
  SQLite::Transaction transaction(database_, SQLite::TransactionBehavior::IMMEDIATE);
  if (manifest != nullptr) save_manifest(job.id, *manifest);
  SQLite::Statement upsert(
      database_,
      "INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) ON CONFLICT (id) DO UPDATE SET "
      "(status, ended_ms, strikes, failure, message, images, bytes, running_ms, result, advice) = "
      "(?3, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)");
  const std::string failure(job.error ? failure_names.at(static_cast<size_t>(job.error->failure())) : "");
  SQLite::bind(upsert, job.id, job.request, std::string(name_of(job.status)), job.created_ms, job.ended_ms, job.strikes,
               failure, job.error ? job.error->what() : "", static_cast<int64_t>(job.images),
               static_cast<int64_t>(job.bytes), job.running_ms, std::string(job.error ? "" : result),
               job.error ? json_of(job.error->advice()) : "");
  upsert.exec();
  transaction.commit();
}

std::optional<std::string> JobStore::result(const std::string& id) {
  SQLite::Statement row(database_, "SELECT result FROM jobs WHERE id = ? AND status = 'done'");
  row.bind(1, id);
  return row.executeStep() ? std::optional(row.getColumn(0).getString()) : std::nullopt;
}

std::vector<std::string> JobStore::expire(int64_t before_ms, int64_t max_kept) {
  SQLite::Statement removed(database_,
                            "DELETE FROM jobs WHERE ended_ms > 0 AND (ended_ms < ? OR rowid NOT IN "
                            "(SELECT rowid FROM jobs ORDER BY ended_ms DESC LIMIT ?)) RETURNING id");
  SQLite::bind(removed, before_ms, max_kept);
  std::vector<std::string> ids;
  while (removed.executeStep()) ids.push_back(removed.getColumn(0).getString());
  return ids;
}

}  // namespace pixstat::inline jobs
