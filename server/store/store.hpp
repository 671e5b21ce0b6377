#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Transaction.h>

#include <algorithm>
#include <mutex>
#include <string>

#include "core/base/error.hpp"

namespace pixstat::inline storing {

/// Milliseconds since 1970, as the store keeps times.
int64_t now_ms();

/// For what reads rows inside Store::read.
inline SQLite::Exception damaged_record() {
  return SQLite::Exception("a record is damaged");
}

/// The value whose name was stored.
template <class Enum, size_t Count>
Enum stored_enum(const std::array<std::string_view, Count>& names, std::string_view name) {
  const auto* const found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw damaged_record();
  return static_cast<Enum>(found - names.begin());
}

class StoreError : public Error {
 public:
  explicit StoreError(const SQLite::Exception& cause);

  /// Another program has locked the file, so a later try may succeed.
  bool is_locked() const { return is_locked_; }

 private:
  bool is_locked_;
};

/// The SQLite database of a server's jobs, saved results and watches. Thread-safe. Calls block, and throw StoreError.
class Store {
 public:
  /// Without a folder, it lasts as long as the process. It migrates an older store, and leaves a newer one untouched.
  /// Throws Error.
  explicit Store(std::string folder);

  /// Empty if there is none.
  const std::string& folder() const { return folder_; }
  /// Throws Error if there is no folder. `what` is what cannot be done then, such as "save a result".
  void require_folder(std::string_view what) const;

  template <class Use>
  auto read(Use use) try {
    const std::lock_guard lock(mutex_);
    return use(database_);
  } catch (const SQLite::Exception& error) {
    throw StoreError(error);
  }

  /// All or none of the changes are on disk when it returns.
  template <class Use>
  void write(Use use) {
    read([&](SQLite::Database& database) {
      SQLite::Transaction transaction(database, SQLite::TransactionBehavior::IMMEDIATE);
      use(database);
      transaction.commit();
    });
  }

 private:
  std::string folder_;
  std::mutex mutex_;
  SQLite::Database database_;
};

}  // namespace pixstat::inline storing
