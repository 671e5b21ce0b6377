#include "core/options/preprocessing.hpp"

#include "core/base/advice.hpp"
#include "core/base/error.hpp"

namespace pixstat::inline options {

bool may_pad(const Preprocessing& steps) {
  const std::optional<Sides> frame = steps.frame();
  if (!frame || !steps.resize) return frame.has_value();
  const Sides least = steps.resize->both();
  return frame->width > least.width || frame->height > least.height;
}

Preprocessing plain_steps(Preprocessing steps) {
  for (std::optional<Sides>* const sides : {&steps.crop, &steps.letterbox}) {
    if (*sides && (*sides)->height == (*sides)->width) (*sides)->height = 0;
  }
  const Preprocessing defaults{.letterbox = steps.letterbox};
  if (steps.interpolation == defaults.filter()) steps.interpolation.reset();
  // A crop's own zeros are stored ones, and so differ from a fill of 0 where values are rescaled.
  if (steps.letterbox ? steps.fill == defaults.padding() : !may_pad(steps)) steps.fill.reset();
  return steps;
}

void check_steps(const Preprocessing& steps, bool is_for_others) {
  if (steps.letterbox && (steps.resize || steps.crop)) {
    throw Error(Failure::usage, "a letterbox does its own resizing and crops nothing, so it takes no resize or crop",
                {{{{"resize", ""}, {"crop", ""}}, "only the letterbox"}, without_option("letterbox")});
  }
  if (steps.fill && !may_pad(steps) && !is_for_others) {
    throw Error(Failure::usage,
                "there is nothing to fill: padding is added only by a letterbox, or by a crop that can be larger than "
                "the image",
                {without_option("fill")});
  }
}

}  // namespace pixstat::inline options
