#pragma once

#include "core/release/release.hpp"

/// Which of a model's several inputs a dataset's numbers are for.
namespace pixstat {

/// The only input that can take these channels. Empty if the model has just one, or if several can.
std::string input_that_fits(const Release& release, size_t channels);

/// The inputs to judge by a dataset that names none: those whose record is of it, or else those with its channels.
/// One empty name stands for all.
std::vector<std::string> inputs_of_dataset(const Release& release, const Normalization& dataset);

/// The image inputs for which nothing states numbers.
std::vector<std::string> inputs_without_numbers(const Release& release);

/// A record's inputs, with `added` in place of the one of its name. Throws Error if that would lose another's numbers.
std::vector<Normalization> with_input(std::vector<Normalization> inputs, const Normalization& added,
                                      bool takes_one_input);

}  // namespace pixstat
