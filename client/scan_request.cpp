#include "client/scan_request.hpp"

#include <unistd.h>

#include <algorithm>

namespace pixstat {

ScanRequest request_for(const std::vector<std::string>& sources, const Options& options) {
  if (std::ranges::count(sources, "") > 0) throw Error(Failure::usage, "a source's name is empty");
  if (std::ranges::count(sources, "-") > 1) throw Error(Failure::usage, "standard input can be read only once");
  ScanRequest request{.options = options};
  for (const std::string& source : sources) request.sources.push_back({source, source});
  return request;
}

}  // namespace pixstat
