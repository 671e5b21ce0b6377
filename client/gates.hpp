#pragma once

#include "client/flag.hpp"
#include "core/document/gates.hpp"

namespace pixstat::inline client {

std::vector<Flag> gate_flags(Gates& gates);

}  // namespace pixstat::inline client
