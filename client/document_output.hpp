#pragma once

#include "client/flag.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline client {

/// Where a command's document goes.
class DocumentOutput {
 public:
  std::vector<Flag> flags();
  /// Throws the Error that `write` would throw, before the scan starts.
  void check(const std::vector<std::string>& inputs, bool writes_manifest = false);

  bool is_quiet() const { return quiet_; }
  bool needs_audit() const { return fails_on_leaks_; }
  const std::optional<std::string>& file() const { return file_; }
  /// The files that failed, and the document's warnings, but for one that the table shows on the same terminal.
  void warn(const Document& document) const;
  /// Returns the exit code.
  int write(const Document& document, const std::string& json) const;

 private:
  std::optional<std::string> file_;
  bool json_ = false;
  bool quiet_ = false;
  bool fails_on_leaks_ = false;
};

}  // namespace pixstat::inline client
