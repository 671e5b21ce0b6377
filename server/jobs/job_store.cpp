#include "server/jobs/job_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/text.hpp"

namespace pixstat {
namespace {

constexpr int64_t store_version = 1;

/// In the order of Failure.
constexpr std::array<std::string_view, 7> failure_names{"usage",     "not_found", "forbidden", "data",
                                                        "cancelled", "busy",      "internal"};

template <class Enum, size_t Count>
Enum named(const std::array<std::string_view, Count>& names, std::string_view name) {
  const auto* const found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw DatabaseError(DatabaseError::Cause::damaged, "a job's record is damaged");
  return static_cast<Enum>(found - names.begin());
}

Database open(const std::string& folder) {
  if (!folder.empty()) std::filesystem::create_directories(folder);
  // It keeps SQLite's rollback journal, which also works over NFS: writes are few.
  Database database(folder.empty() ? "" : std::filesystem::absolute(folder) / job_store_file_name);
  const int64_t version = database.number("PRAGMA user_version");
  if (version > store_version) {
    throw Error(Failure::data,
                fmt::format("the store in {} has version {}, from a newer pixstat, and this one reads up "
                            "to {}; upgrade, or name another --state",
                            printable(folder), version, store_version));
  }
  if (version == store_version) return database;
  database.transaction([&] {
    database.run(
        "CREATE TABLE jobs (id TEXT PRIMARY KEY, request TEXT NOT NULL, status TEXT NOT NULL, created_ms INTEGER, "
        "ended_ms INTEGER, strikes INTEGER, failure TEXT, message TEXT, images INTEGER, bytes INTEGER, "
        "running_ms INTEGER, result TEXT)");
    database.run(fmt::format("PRAGMA user_version = {}", store_version));
  });
  return database;
}

Error unusable(const std::string& folder, std::string_view reason) {
  return {Failure::data, fmt::format("cannot keep jobs in {}: {}", printable(folder), reason)};
}

}  // namespace

JobStore::JobStore(const std::string& folder) try : database_(open(folder)) {
} catch (const DatabaseError& error) {
  throw unusable(folder, error.what());
} catch (const std::system_error& error) {
  throw unusable(folder, error.code().message());
}

std::vector<Job> JobStore::load() {
  std::vector<Job> jobs;
  database_.run(
      "SELECT id, request, status, created_ms, ended_ms, strikes, failure, message, images, bytes, running_ms "
      "FROM jobs ORDER BY rowid",
      {}, [&](const Database::Row& row) {
        Job job{std::string(row.text(0)), std::string(row.text(1)), named<JobStatus>(job_status_names, row.text(2)),
                row.integer(3),           row.integer(4),           row.integer(5)};
        if (!row.text(6).empty())
          job.error.emplace(named<Failure>(failure_names, row.text(6)), std::string(row.text(7)));
        job.images = static_cast<uint64_t>(row.integer(8));
        job.bytes = static_cast<uint64_t>(row.integer(9));
        job.running_ms = row.integer(10);
        if (job.status == JobStatus::done) job.total_bytes = job.bytes;
        jobs.push_back(std::move(job));
      });
  return jobs;
}

void JobStore::save(const Job& job, std::string_view result) {
  using Text = std::string_view;
  database_.run(
      "INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT (id) DO UPDATE SET "
      "(status, ended_ms, strikes, failure, message, images, bytes, running_ms, result) = "
      "(?3, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
      {Text(job.id), Text(job.request), name_of(job.status), job.created_ms, job.ended_ms, job.strikes,
       job.error ? failure_names.at(static_cast<size_t>(job.error->failure())) : "",
       Text(job.error ? job.error->what() : ""), static_cast<int64_t>(job.images), static_cast<int64_t>(job.bytes),
       job.running_ms, result});
}

std::optional<std::string> JobStore::result(const std::string& id) {
  std::optional<std::string> result;
  database_.run("SELECT result FROM jobs WHERE id = ? AND status = 'done'", {std::string_view(id)},
                [&](const Database::Row& row) { result = row.text(0); });
  return result;
}

std::vector<std::string> JobStore::expire(int64_t before_ms, int64_t max_kept) {
  std::vector<std::string> ids;
  database_.run(
      "DELETE FROM jobs WHERE ended_ms > 0 AND (ended_ms < ? OR rowid NOT IN "
      "(SELECT rowid FROM jobs ORDER BY ended_ms DESC LIMIT ?)) RETURNING id",
      {before_ms, max_kept}, [&](const Database::Row& row) { ids.emplace_back(row.text(0)); });
  return ids;
}

}  // namespace pixstat
