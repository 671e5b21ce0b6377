#include "core/cache/database.hpp"

#include <sqlite3.h>

#include "core/base/handle.hpp"

namespace pixstat {
namespace {

constexpr int busy_timeout_ms = 2000;

DatabaseError::Cause cause_of(int code) {
  using enum DatabaseError::Cause;
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) return damaged;
  return code == SQLITE_BUSY ? busy : other;
}

int bind(sqlite3_stmt* statement, int index, const Database::Value& value) {
  if (const auto* const number = std::get_if<int64_t>(&value)) return sqlite3_bind_int64(statement, index, *number);
  if (const auto* const blob = std::get_if<Bytes>(&value)) {
    return sqlite3_bind_blob64(statement, index, blob->data(), blob->size(), SQLITE_STATIC);
  }
  const auto text = std::get<std::string_view>(value);
  return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC,
                             SQLITE_UTF8);
}

}  // namespace

int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement, column);
}

std::string_view Database::Row::text(int column) const {
  const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement, column))};
}

void Database::Close::operator()(sqlite3* connection) const {
  sqlite3_close_v2(connection);
}

void Database::Close::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Database::Database(const std::string& path) {
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &connection,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(allocated(connection));
  check(code);
  sqlite3_busy_timeout(connection, busy_timeout_ms);
}

void Database::check(int code) const {
  if (code != SQLITE_OK && code != SQLITE_DONE) throw DatabaseError(cause_of(code), sqlite3_errmsg(connection_.get()));
}

sqlite3_stmt* Database::prepared(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) return known->second.get();
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
  statements_[std::string(sql)].reset(statement);
  return statement;
}

void Database::run(std::string_view sql, std::initializer_list<Value> values,
                   const std::function<void(const Row&)>& visit) {
  const Handle<sqlite3_stmt, sqlite3_reset> statement(prepared(sql));
  int index = 0;
  for (const Value& value : values) check(bind(statement.get(), ++index, value));
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement.get())) == SQLITE_ROW) {
    if (visit) visit({statement.get()});
  }
  check(code);
}

int64_t Database::number(std::string_view sql) {
  int64_t number = 0;
  run(sql, {}, [&](const Row& row) { number = row.integer(0); });
  return number;
}

void Database::transaction(const std::function<void()>& work) {
  run("BEGIN IMMEDIATE");  // A reader that turned to writing would not wait for the lock.
  try {
    work();
    run("COMMIT");
  } catch (...) {
    end_reading();
    throw;
  }
}

void Database::begin_reading() {
  if (sqlite3_get_autocommit(connection_.get()) != 0) run("BEGIN");
}

void Database::end_reading() {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::reset() {
  end_reading();
  statements_.clear();
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr);
  const int code = sqlite3_exec(connection_.get(), "VACUUM", nullptr, nullptr, nullptr);
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_RESET_DATABASE, 0, nullptr);
  check(code);
}

}  // namespace pixstat
