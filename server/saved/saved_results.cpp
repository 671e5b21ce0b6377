#include "server/saved/saved_results.hpp"

#include <SQLiteCpp/VariadicBind.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "server/saved/result_facts.hpp"

namespace pixstat::inline saved {
namespace {

constexpr std::string_view version_columns = "id, name, version, saved_ms, numbers";
/// A longer number is a name like any other, and the next number does not follow it.
constexpr size_t max_number_digits = 15;

/// A document, and all that is worked out from it before the store is locked.
struct NewResult {
  explicit NewResult(std::string_view given) : text(without_byte_order_mark(given)) {
    const Document document = read_document(text, "the result");
    identity = identity_of(document);
    numbers = listed_numbers(document).dump();
    fingerprints = fingerprints_of(document);
  }

  std::string text;
  std::string identity;
  std::string numbers;
  std::map<std::string, std::string> fingerprints;
};

SavedVersion version_in(const SQLite::Statement& row) {
  return {row.getColumn(0).getInt64(),
          {row.getColumn(1).getString(), row.getColumn(2).getString()},
          row.getColumn(3).getInt64(),
          row.getColumn(4).getString()};
}

std::optional<SavedVersion> look_up(SQLite::Database& database, const VersionName& place) {
  const bool is_latest = place.version == latest_version;
  SQLite::Statement row(database, fmt::format("SELECT {} FROM versions WHERE name = ? {}", version_columns,
                                              is_latest ? "ORDER BY id DESC LIMIT 1" : "AND version = ?"));
  row.bind(1, place.name);
  if (!is_latest) row.bind(2, place.version);
  return row.executeStep() ? std::optional(version_in(row)) : std::nullopt;
}

SavedVersion require(SQLite::Database& database, const VersionName& place) {
  if (auto version = look_up(database, place)) return std::move(*version);
  const auto latest = look_up(database, {place.name, std::string(latest_version)});
  throw Error(Failure::not_found, latest ? fmt::format("{} has no version {}; its latest is {}", place.name,
                                                       place.version, latest->place.version)
                                         : fmt::format("no result is saved under the name {}", place.name));
}

std::string text_for(SQLite::Database& database, const char* query, const SavedVersion& version) {
  SQLite::Statement row(database, query);
  row.bind(1, version.id);
  if (!row.executeStep()) throw Error(Failure::not_found, version.place.text() + " has just been deleted");
  return row.getColumn(0).getString();
}

std::string document_in(SQLite::Database& database, const SavedVersion& version) {
  return text_for(database, "SELECT document FROM documents WHERE id = ?", version);
}

/// A program may have written the document again, with other spaces or another order of keys.
bool is_same_json(const std::string& first, const std::string& second) {
  return first == second || nlohmann::json::parse(first) == nlohmann::json::parse(second);
}

/// The version that makes saving needless, if there is one.
std::optional<SavedVersion> saved_already(SQLite::Database& database, const VersionName& place,
                                          const NewResult& result) {
  if (place.version.empty()) {
    auto latest = look_up(database, {place.name, std::string(latest_version)});
    const bool is_same =
        latest && text_for(database, "SELECT identity FROM versions WHERE id = ?", *latest) == result.identity;
    return is_same ? std::move(latest) : std::nullopt;
  }
  auto version = look_up(database, place);
  if (version && !is_same_json(document_in(database, *version), result.text)) throw VersionConflict(place);
  return version;
}

/// Counts a version, and returns its name.
std::string count_version(SQLite::Database& database, const VersionName& place) {
  const int64_t number =
      place.version.size() <= max_number_digits ? parse_number<int64_t>(place.version).value_or(0) : 0;
  SQLite::Statement counted(database,
                            "INSERT INTO datasets VALUES (?1, max(?2, ?3), 1) ON CONFLICT (name) DO UPDATE SET "
                            "last_number = max(last_number + ?2, ?3), versions = versions + 1 RETURNING last_number");
  SQLite::bind(counted, place.name, place.version.empty() ? 1 : 0, number);
  counted.executeStep();
  return place.version.empty() ? counted.getColumn(0).getString() : place.version;
}

SavedVersion insert(SQLite::Database& database, const VersionName& place, const NewResult& result) {
  SavedVersion version{0, {place.name, count_version(database, place)}, now_ms(), result.numbers};
  SQLite::Statement row(database, "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?)");
  SQLite::bind(row, place.name, version.place.version, version.saved_ms, result.identity, result.numbers);
  row.exec();
  version.id = database.getLastInsertRowid();

  SQLite::Statement document(database, "INSERT INTO documents VALUES (?, ?)");
  document.bind(1, version.id);
  document.bindNoCopy(2, result.text);
  document.exec();
  SQLite::Statement index(database, "INSERT INTO fingerprints VALUES (?, ?, ?)");
  for (const auto& [fingerprint, choice] : result.fingerprints) {
    index.reset();
    SQLite::bind(index, version.id, fingerprint, choice);
    index.exec();
  }
  return version;
}

}  // namespace

VersionConflict::VersionConflict(const VersionName& place)
    : Error(Failure::data, fmt::format("another result is saved as {}, and a saved result never changes; choose "
                                       "another version, or give none for the next number",
                                       place.text())) {}

SavedResults::Saving SavedResults::save(const VersionName& place, std::string_view document) {
  require_saving();
  const NewResult result(document);
  Saving saving;
  store_.write([&](SQLite::Database& database) {
    std::optional<SavedVersion> known = saved_already(database, place, result);
    saving = known ? Saving{std::move(*known), false} : Saving{insert(database, place, result), true};
  });
  return saving;
}

void SavedResults::remove(const VersionName& place) {
  // A request that is repeated would take one version after another.
  if (place.version == latest_version) throw Error(Failure::usage, "name the version to delete, and not 'latest'");
  store_.write([&](SQLite::Database& database) {
    SQLite::Statement removal(database, "DELETE FROM versions WHERE id = ?");
    removal.bind(1, require(database, place).id);
    removal.exec();
  });
}

SavedVersion SavedResults::find(const VersionName& place) {
  return store_.read([&](SQLite::Database& database) { return require(database, place); });
}

std::string SavedResults::document(const SavedVersion& version) {
  return store_.read([&](SQLite::Database& database) { return document_in(database, version); });
}

std::vector<SavedVersion> SavedResults::versions(const std::string& name, const std::string& before,
                                                 std::optional<int64_t> limit) {
  return store_.read([&](SQLite::Database& database) {
    const int64_t end = before.empty() ? require(database, {name, std::string(latest_version)}).id + 1
                                       : require(database, {name, before}).id;
    SQLite::Statement rows(database, fmt::format("SELECT {} FROM versions WHERE name = ? AND id < ? "
                                                 "ORDER BY id DESC LIMIT ?",
                                                 version_columns));
    SQLite::bind(rows, name, end, limit.value_or(-1));
    std::vector<SavedVersion> found;
    while (rows.executeStep()) found.push_back(version_in(rows));
    return found;
  });
}

std::vector<SavedResults::Dataset> SavedResults::datasets() {
  return store_.read([&](SQLite::Database& database) {
    SQLite::Statement rows(database, "SELECT name, versions FROM datasets WHERE versions > 0 ORDER BY name");
    std::vector<Dataset> found;
    while (rows.executeStep()) {
      found.push_back({require(database, {rows.getColumn(0).getString(), std::string(latest_version)}),
                       rows.getColumn(1).getInt64()});
    }
    return found;
  });
}

std::vector<SavedResults::Match> SavedResults::matches(std::optional<Fingerprint> fingerprint) {
  return store_.read([&](SQLite::Database& database) {
    SQLite::Statement rows(database, fingerprint ? "SELECT name, version, choice FROM fingerprints JOIN versions "
                                                   "USING (id) WHERE fingerprint = ? ORDER BY id"
                                                 : "SELECT name, version, '{}' FROM versions ORDER BY id");
    if (fingerprint) rows.bind(1, fingerprint->text());
    std::vector<Match> found;
    while (rows.executeStep())
      found.push_back({{rows.getColumn(0).getString(), rows.getColumn(1).getString()}, rows.getColumn(2).getString()});
    return found;
  });
}

}  // namespace pixstat::inline saved
