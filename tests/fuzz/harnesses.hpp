#pragma once

#include <string_view>

#include "core/base/bytes.hpp"

namespace pixstat::test {

/// Feeds `input` to a parser: one of those that docs/development.md lists. Refusals
/// are swallowed, and any other exception is a fault.
void run_harness(std::string_view name, Bytes input);

}  // namespace pixstat::test
