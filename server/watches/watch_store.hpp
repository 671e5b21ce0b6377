#pragma once

#include "server/store/store.hpp"
#include "server/watches/watch.hpp"

namespace pixstat::inline watches {

/// What a watch needs only during a check, and which may be large.
struct WatchData {
  /// A document or a record.
  std::optional<std::string> baseline;
  /// As SeenImages stores them.
  std::optional<std::string> seen;
};

/// Keeps watches in the store. Thread-safe. Calls throw Error.
class WatchStore {
 public:
  explicit WatchStore(Store& store) : store_(store) {}

  std::vector<Watch> load();
  WatchData data_of(const std::string& name);
  /// The data that `changes` lacks stays as it is.
  void save(const Watch& watch, const WatchData& changes = {});
  void remove(const std::string& name);

 private:
  Store& store_;
};

}  // namespace pixstat::inline watches
