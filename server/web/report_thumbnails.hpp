#pragma once

#include "core/base/json.hpp"
#include "server/web/thumbnail.hpp"

namespace pixstat::inline web {

/// Reads the images that a report shows from their dataset.
struct ReportThumbnails {
  LocateSource locate;
  /// Only its roots and its observer are used.
  ScanRequest access;
  std::stop_token stop;
  /// In place of the document's.
  std::optional<std::string> source;
  /// Says how many could not be made, and why the first could not. Empty if all were made.
  std::string shortfall;

  /// By their paths, as data: URLs. `audit` is the document's.
  Json make(const Document& document, const Json& audit);
};

}  // namespace pixstat::inline web
