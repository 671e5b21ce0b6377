#pragma once

#include "core/formats/arrays/array_choice.hpp"
#include "core/formats/chunked/array_steps.hpp"
#include "core/formats/chunked/chunked_array.hpp"

namespace pixstat::inline formats {

/// Gives the array's units, or says why it is unread. A unit's name is the array's with its level, and then its index
/// among the stored steps of the other N axes: "z/500/17".
std::unique_ptr<Reader> open_chunked_array(SharedArray array, const ArrayChoice::Chosen& chosen, ArraySteps steps,
                                           const ReadOptions& options);

}  // namespace pixstat::inline formats
