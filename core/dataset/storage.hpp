#pragma once

#include <memory>
#include <stop_token>

#include "core/fs/tree.hpp"
#include "pixstat/scan.hpp"

namespace pixstat::inline dataset {

/// Where a scan's files are: on disk, or at addresses. Any thread may call it, and copies share their connections.
class Storage {
 public:
  /// `stop_token` breaks off what waits for a server or for an upload. It shares the connections and the credentials of
  /// `request.storage`, until a token has stopped those.
  explicit Storage(const ScanRequest& request, std::stop_token stop_token = {});

  /// The first address of its kind sets that up. Throws Error.
  std::shared_ptr<const Tree> tree_of(const Source& place) const;
  /// How many requests may run at once.
  size_t connections() const { return connections_; }

  /// What lies outside the roots is `missing`, whether it exists or not, and so is a link that leads nowhere.
  FileType type_at(const Source& place) const;
  /// None for a folder that is missing, or cannot be listed. Throws Error.
  std::vector<std::string> names_in(const Source& folder) const;
  /// If it is missing, opening it fails. With `may_be_a_pipe`, it is as from `file_or_pipe`.
  std::unique_ptr<StoredFile> file_at(const Source& place, bool may_be_a_pipe = false) const;

  AllowedRoots roots;
  std::stop_token stop;
  /// The user lets lists and tables name addresses.
  bool fetches;

 private:
  struct Trees;

  size_t connections_;
  std::shared_ptr<Trees> trees_;
  std::shared_ptr<std::stop_callback<std::function<void()>>> forward_stop_;
};

/// Without "." and "..", and on disk without links. Empty if it is a path that is not on the disk.
std::string canonical_location(const std::string& location);

}  // namespace pixstat::inline dataset
