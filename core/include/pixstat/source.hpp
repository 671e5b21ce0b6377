#pragma once

#include <memory>
#include <string>

namespace pixstat::inline fs {

class Pipe;

/// A file or a folder.
struct Source {
  /// As the user wrote it. Messages show this, so a server's own paths stay unknown.
  std::string label;
  /// Where it is on this machine, "-" for standard input, or s3://bucket/prefix.
  std::string location;
  /// For an upload. `location` is then only the name of the file that is sent, if it has one.
  std::shared_ptr<Pipe> pipe;
};

}  // namespace pixstat::inline fs
