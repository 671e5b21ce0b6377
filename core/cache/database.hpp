#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "core/base/bytes.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace pixstat {

/// pixstat's own databases. SQLite's other files begin with the same names.
inline constexpr std::string_view cache_file_name = "cache-1.sqlite";
inline constexpr std::string_view job_store_file_name = "jobs.sqlite";

class DatabaseError : public std::runtime_error {
 public:
  /// `damaged` includes tables that are not as our statements expect.
  enum class Cause { damaged, busy, other };

  DatabaseError(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// An SQLite database, for one thread at a time. Every call throws DatabaseError.
class Database {
 public:
  using Value = std::variant<int64_t, std::string_view, Bytes>;

  /// Valid while it is being visited.
  struct Row {
    sqlite3_stmt* statement;

    int64_t integer(int column) const;
    /// Of a text or a blob.
    std::string_view text(int column) const;
  };

  /// An empty path makes a private one, which is gone when the process ends, however it ends.
  explicit Database(const std::string& path);

  void run(std::string_view sql, std::initializer_list<Value> values = {},
           const std::function<void(const Row&)>& visit = {});
  /// The first column of the only row.
  int64_t number(std::string_view sql);
  /// All of it, or none.
  void transaction(const std::function<void()>& work);
  /// Reads between these two share one lock, which is far quicker than one each. Each may be called twice.
  void begin_reading();
  void end_reading();
  /// Empties it, even if it is damaged.
  void reset();

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  void check(int code) const;
  sqlite3_stmt* prepared(std::string_view sql);

  std::unique_ptr<sqlite3, Close> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>, std::less<>> statements_;
};

}  // namespace pixstat
