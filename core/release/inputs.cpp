#include "core/release/inputs.hpp"

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline release {

std::vector<std::string> names_of_inputs(const Release& release) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && names.size() < limits::model_inputs && std::ranges::count(names, name) == 0)
      names.push_back(name);
  };
  for (const ModelInput& input : release.inputs) add(input.has_others ? input.name : "");
  for (const FoundRecord& record : release.records) add(record.statement.input);
  for (const Statement& statement : release.builtin) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return statement.is_for(name); }))
      add(statement.input);
  }
  return names;
}

bool is_for_another_input(const Release& release, const Statement& statement, std::string_view input) {
  if (input.empty() || !statement.input.empty()) return false;
  // 2 for the same numbers, and 1 for the same channels.
  int own = 0;
  int other = 0;
  for (const FoundRecord& found : release.records) {
    const Statement& named = found.statement;
    if (named.input.empty() || named.mean.size() != statement.mean.size()) continue;
    int& likeness = named.is_for(input) ? own : other;
    likeness = std::max(likeness, agree(statement, named, named.record->unit()) ? 2 : 1);
  }
  return other > own;
}

std::string input_that_fits(const std::vector<ModelInput>& inputs, size_t channels) {
  std::set<std::string> names;
  for (const ModelInput& input : inputs) {
    if (input.channels == channels || input.channels == 0) names.insert(input.has_others ? input.name : "");
  }
  return names.size() == 1 ? *names.begin() : "";
}

std::vector<std::string> inputs_of_dataset(const Release& release, const Normalization& dataset) {
  const std::vector<std::string>& all = release.input_names;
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

size_t put_input(std::vector<Normalization>& inputs, Normalization added, const std::vector<ModelInput>& graph_inputs) {
  const bool has_one_input = !graph_inputs.empty() && std::ranges::none_of(graph_inputs, &ModelInput::has_others);
  if (has_one_input) inputs.clear();
  if (inputs.size() == 1 && inputs.front().input.empty() && !added.input.empty()) {
    Normalization& first = inputs.front();
    const bool is_same = first.channels.size() == added.channels.size() &&
                         agree(statement_of("", first), statement_of("", added), added.unit());
    first.input = is_same ? added.input : input_that_fits(graph_inputs, first.channels.size());
    if (first.input.empty()) first.input = added.input == "image" ? "input" : "image";
  }
  if (inputs.size() == 1 && added.input.empty() && inputs.front().channels.size() == added.channels.size())
    added.input = inputs.front().input;

  std::vector<std::string> names;
  for (Normalization& input : inputs) {
    if (input.input == added.input) {
      input = std::move(added);
      return names.size();
    }
    names.push_back(input.input);
  }
  if (added.input.empty() && !inputs.empty())
    throw Error(Failure::usage,
                printable("the record names its inputs; choose one, or name a new one, with the option input: " +
                          list_of(names)));
  if (inputs.size() == limits::model_inputs)
    throw Error(Failure::data, "a record holds at most " + count_of(limits::model_inputs, "input"));
  inputs.push_back(std::move(added));
  return names.size();
}

}  // namespace pixstat::inline release
