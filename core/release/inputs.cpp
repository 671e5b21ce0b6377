#include "core/release/inputs.hpp"

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat {

std::string input_that_fits(const Release& release, size_t channels) {
  std::set<std::string> names;
  for (const ModelInput& input : release.inputs) {
    if (input.channels == channels || input.channels == 0) names.insert(input.has_others ? input.name : "");
  }
  return names.size() == 1 ? *names.begin() : "";
}

std::vector<std::string> inputs_of_dataset(const Release& release, const Normalization& dataset) {
  const std::vector<std::string> all = release.input_names();
  const auto those_with = [&](auto holds) {
    std::vector<std::string> names = all;
    std::erase_if(names, [&](const std::string& name) {
      return std::ranges::none_of(release.statements(name),
                                  [&](const Statement& each) { return !each.input.empty() && holds(each); });
    });
    return names;
  };
  const auto is_of_dataset = [&](const Statement& each) {
    return each.record && each.record->fingerprint && each.record->fingerprint == dataset.fingerprint &&
           each.mean.size() == dataset.channels.size();
  };
  std::vector<std::string> names = those_with(is_of_dataset);
  if (names.empty())
    names = those_with([&](const Statement& each) { return each.mean.size() == dataset.channels.size(); });
  if (names.empty()) names.emplace_back();
  return names;
}

std::vector<std::string> inputs_without_numbers(const Release& release) {
  std::vector<std::string> names;
  const std::vector<Statement> statements = release.statements();
  for (const ModelInput& input : release.inputs) {
    const auto has_numbers = [&](const Statement& each) {
      const bool fits =
          input.channels == 0 || each.mean.size() == input.channels || (each.mean.size() == 1 && !each.record);
      return each.input.empty() ? fits : each.is_for(input.name);
    };
    if (input.has_others && std::ranges::none_of(statements, has_numbers) && std::ranges::count(names, input.name) == 0)
      names.push_back(input.name);
  }
  return names;
}

std::vector<Normalization> with_input(std::vector<Normalization> inputs, const Normalization& added,
                                      bool takes_one_input) {
  if (takes_one_input || (added.input.empty() && inputs.size() == 1)) inputs.clear();
  const auto same = std::ranges::find(inputs, added.input, &Normalization::input);
  if (same != inputs.end()) {
    *same = added;
    return inputs;
  }
  if (added.input.empty() && !inputs.empty()) {
    std::vector<std::string> names;
    for (const Normalization& input : inputs) names.push_back(input.input);
    throw Error(Failure::usage, printable("the record has several inputs; choose one with --input: " + list_of(names)));
  }
  if (inputs.size() == limits::model_inputs)
    throw Error(Failure::data, "a record holds at most " + count_of(limits::model_inputs, "input"));
  inputs.push_back(added);
  return inputs;
}

}  // namespace pixstat
