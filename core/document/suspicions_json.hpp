#pragma once

#include "core/base/json.hpp"
#include "core/stats/suspicions.hpp"

namespace pixstat {

Json write_suspicions(const Suspicions& found);
Suspicions read_suspicions(const Json& json);

}  // namespace pixstat
