#pragma once

#include "core/fs/stored_file.hpp"
#include "core/fs/web_resource.hpp"

namespace pixstat::inline fs {

/// A file whose server has no ranges.
struct WholeDownload {
  std::shared_ptr<const WebResource> resource;
  WebVersion version;
  /// The first bytes, which have been fetched already.
  SharedBytes start;
  std::stop_token stop;
};

/// Makes no request until it is read past `start`. It undoes a Content-Encoding. Its reads throw Error.
std::unique_ptr<Stream> web_stream(WholeDownload download, StoredFile::OnRead on_read);

}  // namespace pixstat::inline fs
