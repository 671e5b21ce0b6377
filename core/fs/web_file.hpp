#pragma once

#include <atomic>

#include "core/fs/stored_file.hpp"
#include "core/fs/web_resource.hpp"

namespace pixstat::inline fs {

/// What the first request for a file has shown. It is a GET with a range, since a signed address refuses a HEAD.
struct WebLook {
  /// Asks for this many of the file's first bytes. Throws Error.
  static WebLook at(const WebResource& resource, Connection& connection, uint64_t bytes);

  bool is_whole() const { return version.size == start->size(); }

  /// Set if the server did not give the file.
  std::optional<Error> refusal;
  WebVersion version;
  SharedBytes start;
  bool has_ranges = false;
  /// It is HTML, as a folder's index is.
  bool is_page = false;
  bool may_be_cached = false;
};

/// What the files of one scan share. It must outlive them.
struct WebSession {
  ConnectionPool& pool;
  /// That of the larger of the last files. It says how much to ask for, since only the answer tells a file's size.
  std::atomic<uint64_t> usual_size = uint64_t{512} << 10;
};

/// The first request asks for this much, unless it is a prefetch.
inline constexpr uint64_t web_look_bytes = uint64_t{64} << 10;

/// There is no `look` if there has been no request yet. If the file is missing, opening it throws std::system_error.
std::unique_ptr<StoredFile> web_file(std::shared_ptr<const WebResource> resource, WebSession& session,
                                     std::optional<WebLook> look = std::nullopt);

}  // namespace pixstat::inline fs
