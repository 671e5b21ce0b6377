#include "server/jobs/job.hpp"

#include <nlohmann/json.hpp>

#include "core/base/json.hpp"

namespace pixstat::inline jobs {

std::optional<VersionName> Job::place_to_save() const {
  const std::string place = Json::parse(request).value("save", "");
  return place.empty() ? std::nullopt : std::optional(VersionName::parse(place));
}

}  // namespace pixstat::inline jobs
