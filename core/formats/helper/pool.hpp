#pragma once

#include <memory>

#include "core/formats/helper/process.hpp"

/// The idle helpers. One is started only when none is idle, so a program never has more than there are callers at once.
namespace pixstat::inline formats {

/// Null if a new one has to be started.
std::unique_ptr<HelperProcess> take_idle_helper(const HelperProgram& program);
void give_back_helper(std::unique_ptr<HelperProcess> helper);

}  // namespace pixstat::inline formats
