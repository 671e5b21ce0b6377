#include "server/jobs/job_store.hpp"

#include <SQLiteCpp/VariadicBind.h>
#include <nlohmann/json.hpp>

#include "core/options/advice_json.hpp"

namespace pixstat::inline jobs {
namespace {

std::string json_of(const std::vector<Advice>& advice) {
  Json json = Json::object();
  write_advice(advice, json);
  return json_text(json);
}

std::vector<Advice> advice_in(const std::string& text) try {
  if (text.empty()) return {};
  return read_advice(Json::parse(text));
} catch (const Json::exception&) {
  throw damaged_record();
}

Job job_in(const SQLite::Statement& row) {
  const auto text = [&](int column) { return row.getColumn(column).getString(); };
  const auto integer = [&](int column) { return row.getColumn(column).getInt64(); };
  Job job{text(0), text(1), stored_enum<JobStatus>(job_status_names, text(2)), integer(3), integer(4), integer(5)};
  if (!text(6).empty()) job.error.emplace(stored_enum<Failure>(failure_names, text(6)), text(7), advice_in(text(11)));

  job.images = static_cast<uint64_t>(integer(8));
  job.bytes = static_cast<uint64_t>(integer(9));
  job.running_ms = integer(10);
  if (job.status == JobStatus::done) job.total_bytes = job.bytes;
  job.counted = text(12);
  job.saved_version = text(13);
  job.created_version = integer(14) != 0;
  return job;
}

void save_manifest_in(SQLite::Database& database, const std::string& id, const Manifest& manifest) {
  SQLite::Statement insert(database, "INSERT OR REPLACE INTO manifests VALUES (?, ?, ?, ?)");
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

}  // namespace

std::vector<Job> JobStore::load() {
  return store_.read([](SQLite::Database& database) {
    SQLite::Statement rows(
        database,
        "SELECT id, request, status, created_ms, ended_ms, strikes, failure, message, images, bytes, running_ms, "
        "iif(status = 'failed', advice, ''), counted, saved_version, created_version FROM jobs ORDER BY rowid");
    std::vector<Job> jobs;
    while (rows.executeStep()) jobs.push_back(job_in(rows));
    return jobs;
  });
}

std::optional<ManifestPiece> JobStore::manifest_piece(const std::string& id, ManifestFormat format, int64_t number) {
  return store_.read([&](SQLite::Database& database) -> std::optional<ManifestPiece> {
    SQLite::Statement row(database,
                          "SELECT piece, number = (SELECT max(number) FROM manifests WHERE id = ?1 AND format = ?2) "
                          "FROM manifests WHERE id = ?1 AND format = ?2 AND number = ?3");
    SQLite::bind(row, id, std::string(manifest_format_names.at(static_cast<size_t>(format))), number);
    if (!row.executeStep()) return std::nullopt;
    return ManifestPiece{row.getColumn(0).getString(), row.getColumn(1).getInt() != 0};
  });
}

void JobStore::save(const Job& job, std::string_view result, const Manifest* manifest) {
  store_.write([&](SQLite::Database& database) {
    if (manifest != nullptr) save_manifest_in(database, job.id, *manifest);
    SQLite::Statement upsert(
        database,
        "INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16) "
        "ON CONFLICT (id) DO UPDATE SET (status, ended_ms, strikes, failure, message, images, bytes, running_ms, "
        "result, advice, counted, saved_version, created_version) = "
        "(?3, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)");
    const std::string failure(job.error ? name_of(job.error->failure()) : "");
    SQLite::bind(upsert, job.id, job.request, std::string(name_of(job.status)), job.created_ms, job.ended_ms,
                 job.strikes, failure, job.error ? job.error->what() : "", static_cast<int64_t>(job.images),
                 static_cast<int64_t>(job.bytes), job.running_ms, std::string(job.error ? "" : result),
                 job.error ? json_of(job.error->advice()) : "", job.counted, job.saved_version,
                 job.created_version ? 1 : 0);
    upsert.exec();
  });
}

std::optional<std::string> JobStore::result(const std::string& id) {
  return store_.read([&](SQLite::Database& database) {
    SQLite::Statement row(database, "SELECT result FROM jobs WHERE id = ? AND status = 'done'");
    row.bind(1, id);
    return row.executeStep() ? std::optional(row.getColumn(0).getString()) : std::nullopt;
  });
}

std::vector<std::string> JobStore::expire(int64_t before_ms, int64_t max_kept) {
  return store_.read([&](SQLite::Database& database) {
    SQLite::Statement removed(database,
                              "DELETE FROM jobs WHERE ended_ms > 0 AND (ended_ms < ? OR rowid NOT IN "
                              "(SELECT rowid FROM jobs ORDER BY ended_ms DESC LIMIT ?)) RETURNING id");
    SQLite::bind(removed, before_ms, max_kept);
    std::vector<std::string> ids;
    while (removed.executeStep()) ids.push_back(removed.getColumn(0).getString());
    return ids;
  });
}

}  // namespace pixstat::inline jobs
