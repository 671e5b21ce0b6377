#include "server/watches/watch_store.hpp"

#include <SQLiteCpp/VariadicBind.h>
#include <nlohmann/json.hpp>

#include "core/options/advice_json.hpp"

namespace pixstat::inline watches {
namespace {

constexpr std::array<std::pair<const char*, std::optional<std::string> WatchData::*>, 2> data_kinds{
    {{"baseline", &WatchData::baseline}, {"seen", &WatchData::seen}}};

std::string stored_form(const Watch& watch) {
  Json json{{"request", watch.plan.request},
            {"interval", watch.plan.interval.count()},
            {"gates", gates_to_json(watch.plan.gates)},
            {"baseline", watch.plan.baseline},
            {"checked_ms", watch.checked_ms},
            {"succeeded_ms", watch.succeeded_ms},
            {"strikes", watch.strikes},
            {"version", watch.version},
            {"damaged", watch.damaged},
            {"whole", watch.whole.parsed()},
            {"new", watch.new_files.parsed()}};
  if (watch.error) {
    json["error"] = {{"failure", name_of(watch.error->failure())}, {"message", watch.error->what()}};
    write_advice(watch.error->advice(), json["error"]);
  }
  return json_text(json);
}

Watch watch_from(std::string name, const std::string& text) try {
  const Json json = Json::parse(text);
  Watch watch{.name = std::move(name),
              .plan = {json.at("request"), std::chrono::seconds(json.at("interval").get<int64_t>()),
                       gates_from_json(json.at("gates")), json.at("baseline")},
              .checked_ms = json.at("checked_ms"),
              .succeeded_ms = json.at("succeeded_ms"),
              .strikes = json.at("strikes"),
              .version = json.at("version"),
              .damaged = json.at("damaged"),
              .whole = Verdict::of(json.at("whole")),
              .new_files = Verdict::of(json.at("new"))};
  if (const auto error = json.find("error"); error != json.end()) {
    watch.error.emplace(stored_enum<Failure>(failure_names, error->at("failure").get<std::string>()),
                        error->at("message"), read_advice(*error));
  }
  return watch;
} catch (const Json::exception&) {
  throw damaged_record();
}

}  // namespace

std::vector<Watch> WatchStore::load() {
  return store_.read([](SQLite::Database& database) {
    SQLite::Statement rows(database, "SELECT name, watch FROM watches");
    std::vector<Watch> all;
    while (rows.executeStep()) all.push_back(watch_from(rows.getColumn(0).getString(), rows.getColumn(1).getString()));
    return all;
  });
}

WatchData WatchStore::data_of(const std::string& name) {
  return store_.read([&](SQLite::Database& database) {
    WatchData data;
    for (const auto& [kind, member] : data_kinds) {
      SQLite::Statement row(database, "SELECT data FROM watch_data WHERE name = ? AND kind = ?");
      SQLite::bind(row, name, kind);
      if (row.executeStep()) data.*member = row.getColumn(0).getString();
    }
    return data;
  });
}

void WatchStore::save(const Watch& watch, const WatchData& changes) {
  const std::string text = stored_form(watch);
  store_.write([&](SQLite::Database& database) {
    SQLite::Statement row(database, "INSERT INTO watches VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET watch = ?2");
    SQLite::bind(row, watch.name, text);
    row.exec();
    for (const auto& [kind, member] : data_kinds) {
      const std::optional<std::string>& bytes = changes.*member;
      if (!bytes) continue;
      SQLite::Statement data(database, "INSERT OR REPLACE INTO watch_data VALUES (?, ?, ?)");
      SQLite::bind(data, watch.name, kind);
      data.bindNoCopy(3, static_cast<const void*>(bytes->data()), static_cast<int>(bytes->size()));
      data.exec();
    }
  });
}

void WatchStore::remove(const std::string& name) {
  store_.write([&](SQLite::Database& database) {
    SQLite::Statement removal(database, "DELETE FROM watches WHERE name = ?");
    removal.bind(1, name);
    removal.exec();
  });
}

}  // namespace pixstat::inline watches
