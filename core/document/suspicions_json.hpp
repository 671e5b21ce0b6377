#pragma once

#include "core/base/json.hpp"
#include "core/stats/suspicions.hpp"

namespace pixstat::inline document {

Json write_suspicions(const Suspicions& found);
Suspicions read_suspicions(const Json& json);

}  // namespace pixstat::inline document
