#pragma once

#include <string>
#include <string_view>

#include "core/release/loaders/loader.hpp"

/// The image and video processor classes of transformers 5.17. tests/releases/interop_processors.py runs each of them.
namespace pixstat::inline release {

enum class Medium { image, video };

/// A class's name without its ending: "CLIP" for CLIPImageProcessorFast or CLIPFeatureExtractor.
std::string processor_stem(std::string_view name);

bool is_known_processor(std::string_view stem, Medium medium);

/// None for a class that is unknown, or has no numbers.
std::optional<DefaultNumbers> processor_defaults(std::string_view stem, Medium medium);

/// The stem of the class that a model of this type gets. Empty if there is none.
std::string_view processor_of_model(std::string_view model_type, Medium medium);

}  // namespace pixstat::inline release
