#include "core/release/presets.hpp"

#include <array>

#include "core/base/text.hpp"

namespace pixstat::inline release {

DefaultNumbers imagenet_numbers() {
  return {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
}

DefaultNumbers clip_numbers() {
  return {{0.48145466, 0.4578275, 0.40821073}, {0.26862954, 0.26130258, 0.27577711}};
}

std::span<const Preset> presets() {
  static const std::array<Preset, 3> all{{{"imagenet", "ImageNet's", imagenet_numbers()},
                                          {"clip", "CLIP's", clip_numbers()},
                                          {"inception", "Inception's 0.5", {{0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}}}}};
  return all;
}

Normalization normalization_of_preset(std::string_view name) {
  std::vector<std::string> names;
  for (const Preset& preset : presets()) {
    names.emplace_back(preset.name);
    if (preset.name != lower_case(name)) continue;
    Normalization numbers = normalization_of(preset.numbers.mean, preset.numbers.std, 255, SampleType::uint8);
    numbers.origin = preset.name;
    return numbers;
  }
  throw Error(Failure::usage, no_such("preset", name, names));
}

}  // namespace pixstat::inline release
