#pragma once

#include "pixstat/options.hpp"

/// How --resize, --crop, --letterbox, --fill and --interpolation go together.
namespace pixstat::inline options {

/// Whether an image of some size would be padded.
bool may_pad(const Preprocessing& steps);

/// One spelling for steps that mean the same: a square by its side, and no default or idle choice.
Preprocessing plain_steps(Preprocessing steps);

/// Throws Error if the steps clash, or if they have a fill that they never use, unless it `is_for_others` too.
void check_steps(const Preprocessing& steps, bool is_for_others = false);

}  // namespace pixstat::inline options
