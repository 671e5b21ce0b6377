#pragma once

#include "core/base/json.hpp"
#include "core/fs/location.hpp"
#include "core/fs/stored_file.hpp"
#include "core/fs/web_resource.hpp"

namespace pixstat::inline fs {

/// A dataset's repository at one commit.
struct HubCommit {
  /// OWNER/NAME
  std::string repository;
  std::string hash;
};

struct HubEntry {
  /// From the top of the repository.
  std::string path;
  bool is_folder = false;
  uint64_t size = 0;
  /// Git's hash of the content.
  std::string id;
};

/// The requests to the Hugging Face Hub, as huggingface_hub makes them. Thread-safe. Calls throw Error.
class HubClient {
 public:
  /// Reads HF_ENDPOINT and the token. Throws Error.
  HubClient();

  /// The commit that the place's revision names now.
  HubCommit commit_of(const HubPlace& place, const std::string& label, ConnectionPool& pool) const;
  /// With `is_deep`, also what is in the folders in it.
  std::vector<HubEntry> list(const HubCommit& commit, const std::string& folder, bool is_deep, const std::string& label,
                             ConnectionPool& pool) const;
  /// The pool must outlive it.
  std::unique_ptr<StoredFile> file(const HubCommit& commit, const HubEntry& entry, std::string label,
                                   ConnectionPool& pool) const;

 private:
  Url url_of(const std::string& path, std::string query = "") const;
  /// Gives `read` the JSON at `url`, and returns the address of the next page, if there is one.
  std::optional<Url> ask(const Url& url, const std::string& label, ConnectionPool& pool,
                         const std::function<void(const Json&)>& read) const;

  Url endpoint_;
  std::shared_ptr<const WebRules> rules_;
};

}  // namespace pixstat::inline fs
