#pragma once

#include "core/release/release.hpp"

/// Which of a model's several inputs a dataset's numbers are for.
namespace pixstat::inline release {

/// Those that its graphs, records and layers name.
std::vector<std::string> names_of_inputs(const Release& release);

/// Whether numbers that name no input are those of another than this one, by their values or their channels.
bool is_for_another_input(const Release& release, const Statement& statement, std::string_view input);

/// The only input that can take these channels. Empty if the model has just one, or if several can.
std::string input_that_fits(const std::vector<ModelInput>& inputs, size_t channels);

/// The inputs to judge by a dataset that names none: those whose record is of it, or else those with its channels.
/// One empty name stands for all.
std::vector<std::string> inputs_of_dataset(const Release& release, const Normalization& dataset);

/// The image inputs for which nothing states numbers.
std::vector<std::string> inputs_without_numbers(const Release& release);

/// Puts `added` into a record's inputs, in place of the one of its name, and returns its place. Each of several inputs
/// has a name. Throws Error if that would lose another's numbers.
size_t put_input(std::vector<Normalization>& inputs, Normalization added, const std::vector<ModelInput>& graph_inputs);

}  // namespace pixstat::inline release
