#pragma once

#include "core/release/release.hpp"

namespace pixstat::inline release {

/// What to give a model. The sentence holds no path.
struct FeedAdvice {
  std::string sentence;
  bool normalizes_itself = false;
};

/// Whether a loader normalizes for a model.
enum class Loader { none, with_these_numbers, with_other_numbers };

inline Loader loader_that(bool differs) {
  return differs ? Loader::with_other_numbers : Loader::with_these_numbers;
}

/// For one of the release's inputs, or with an empty name for its only one. `numbers` are what it should get, if that
/// is known.
FeedAdvice feed_of(const Release& release, std::string_view input, const Normalization* numbers, Loader loader);

/// The same, from what the release states.
FeedAdvice feed_of(const Release& release, std::string_view input);

/// The numbers that a loader or the model applies, or else those of the record, or of its code. Throws Error.
Normalization normalization_of(const Release& release, const std::string& path, std::string_view input);

}  // namespace pixstat::inline release
