#pragma once

#include "core/base/json.hpp"

namespace pixstat::inline client {

/// Both take what the server sent: one watch, or the list of all.
std::string render_watch(const Json& watch);
std::string render_watches(const Json& list);

}  // namespace pixstat::inline client
