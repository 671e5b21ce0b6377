#pragma once

#include <functional>
#include <memory>
#include <string>

namespace pixstat::inline fs {

class Pipe;

/// A file or a folder.
struct Source {
  /// As the user wrote it. Messages show this, so a server's own paths stay unknown.
  std::string label;
  /// Where it is on this machine, "-" for standard input, or an address. A scan puts an address into its own
  /// form where the label is the same text.
  std::string location;
  /// For an upload. `location` is then only the name of the file that is sent, if it has one.
  std::shared_ptr<Pipe> pipe;
};

/// Is told the path that a result has for an address in a list, and the whole address, which may be secret.
using OnAddress = std::function<void(const std::string& path, const std::string& address)>;

}  // namespace pixstat::inline fs
