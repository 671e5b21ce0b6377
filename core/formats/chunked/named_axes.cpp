#include "core/formats/chunked/named_axes.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/dimensions.hpp"

namespace pixstat::inline formats {
namespace {

/// A longer axis with an unknown name holds samples.
constexpr uint64_t max_unknown_levels = 256;

bool is_complete(std::string_view letters) {
  return !letters.empty() && letters.find('?') == std::string_view::npos;
}

/// A surface variable has no level, and a constant has no time. Any other name that a variable lacks is a mistake.
bool may_lack(const ChunkedArray& array, const std::string& name) {
  const char letter = letter_of_dimension(name);
  const auto is_a_rival = [&](const std::string& axis) {
    return letter == 'N' ? is_time_dimension(axis) && is_time_dimension(name) : letter_of_dimension(axis) == letter;
  };
  return !array.dimensions.empty() && letter != '?' && std::ranges::none_of(array.dimensions, is_a_rival);
}

void keep_fitting(std::optional<Shape>& taken, const std::vector<bool>& fitting) {
  if (!taken) {
    taken.emplace(fitting.size());
    std::iota(taken->begin(), taken->end(), 0);
  }
  std::erase_if(*taken, [&](uint64_t step) { return !fitting[step]; });
}

}  // namespace

NamedAxes::NamedAxes(Coordinates& coordinates, std::string path, const ReadOptions& options)
    : coordinates_(coordinates), path_(std::move(path)), options_(options) {
  for (const std::string& text : options.where) conditions_[Condition(text).name()].emplace_back(text);
}

std::string NamedAxes::letters_of(const ChunkedArray& array) {
  if (!array.letters.empty() || array.dimensions.size() != array.shape.size()) return array.letters;
  std::string letters = letters_of_dimensions(array.dimensions);
  const bool has_samples = letters.find('N') != std::string::npos || is_map(array.dimensions);
  for (size_t axis = 0; axis < letters.size(); ++axis) {
    if (letters[axis] != '?') continue;
    const std::string& name = array.dimensions[axis];
    const auto values = coordinates_.has_values(array, axis) ? coordinates_.find(array, name)->values : nullptr;
    const bool has_quantities = has_samples || (values && (values->has_words() || !values->units().empty()));
    if (array.shape[axis] == 1 || (values && are_time_units(values->units()))) {
      letters[axis] = 'N';
    } else if (has_quantities && array.shape[axis] <= max_unknown_levels && !is_made_up_dimension(name)) {
      letters[axis] = level_letter;
    }
  }
  return letters;
}

AxesOrUnread NamedAxes::decide(const ChunkedArray& array, ArrayFacts facts, const ReadOptions& options) {
  std::string letters = letters_of(array);
  std::ranges::replace(letters, level_letter, 'N');
  if (is_complete(letters)) {
    facts.named_axes = letters;
    // Variables with and without levels lie in one file, and labels have their own names for their axes.
    const bool is_for_another = options.axes.size() != letters.size() || options.axes != options_.axes;
    if (is_for_another && !array.dimensions.empty()) return decide_axes(facts, {.wants_labels = options.wants_labels});
  }
  AxesOrUnread reading = decide_axes(facts, options);
  const auto* const axes = std::get_if<ArrayAxes>(&reading);
  const auto agrees = [](char named, char guessed) { return named == '?' || named == guessed; };
  if (letters.empty() || !options.axes.empty() || axes == nullptr || std::ranges::equal(letters, axes->letters, agrees))
    return reading;
  return AmbiguousInput{
      fmt::format("has the axes ({}); set the option axes to {}, with N, T, Z or C in place of each ?",
                  printable(list_of(array.dimensions)), letters)};
}

Error NamedAxes::refusal(const ChunkedArray& array, Failure failure, std::string_view why) const {
  const std::string name = join_path(path_, array.name);
  return {failure, printable(fmt::format("{} {}", name.empty() ? "the array" : name, why))};
}

void NamedAxes::select(const ChunkedArray& array, ArraySteps& steps, Inventory& inventory) {
  const std::vector<std::string> names = coordinates_.names_for(array);
  for (const std::string& name : names) inventory.coordinates.offer(name);
  for (const auto& [name, conditions] : conditions_) {
    const std::optional<Coordinates::Found> found = coordinates_.find(array, name);
    if (!found && !may_lack(array, name)) {
      throw refusal(array, Failure::usage,
                    fmt::format("has no coordinate '{}'; {}", name,
                                names.empty() ? "its axes have no names" : "it has " + list_of(names)));
    }
    if (!found) {
      inventory.lacking.insert(name);
      steps.lacks_coordinate = true;
      continue;
    }
    if (is_time_dimension(name) && found->values->is_index())
      throw refusal(array, Failure::data,
                    fmt::format("has no values for its axis {}; scan the store that holds them", name));
    try {
      const std::vector<bool> fitting = found->values->fits(conditions);
      const bool is_selected = std::ranges::count(fitting, true) > 0;
      const auto [low, high] = found->values->range();
      inventory.add_range(name, {low, high, is_selected});
      if (found->axis) keep_fitting(steps.taken[*found->axis], fitting);
      if (!is_selected) steps.taken.front() = Shape();
    } catch (const std::invalid_argument& error) {
      throw refusal(array, Failure::data, fmt::format("cannot be selected by {}, which {}", name, error.what()));
    }
  }
}

std::vector<std::string> NamedAxes::labels_along(const ChunkedArray& array, size_t axis) {
  const auto values = coordinates_.find(array, array.dimensions[axis])->values;
  std::vector<std::string> labels;
  for (size_t i = 0; i < values->size(); ++i) labels.push_back(values->label(i));
  // Each names a unit.
  const bool are_unique = std::set(labels.begin(), labels.end()).size() == labels.size();
  for (size_t i = 0; i < labels.size(); ++i) {
    if (!are_unique) labels[i] = std::to_string(i);
    std::ranges::replace(labels[i], '/', '_');
  }
  return labels;
}

void NamedAxes::name_channels(const ChunkedArray& array, size_t axis, bool are_levels, ArraySteps& steps) {
  if (!are_levels &&
      !(coordinates_.has_values(array, axis) && coordinates_.find(array, array.dimensions[axis])->values->has_words()))
    return;
  const std::vector<std::string> labels = labels_along(array, axis);
  for (uint64_t i = 0; i < steps.size(axis, labels.size()); ++i)
    steps.channel_names.push_back(channel_of_level(are_levels ? name_in(array.name) : "", labels[steps.at(axis, i)]));
}

std::string NamedAxes::level_without_axis(const ChunkedArray& array) {
  for (const std::string& name : coordinates_.names_for(array)) {
    const auto found = letter_of_dimension(name) == level_letter ? coordinates_.find(array, name) : std::nullopt;
    if (found && !found->axis) return found->values->label(0);
  }
  return "";
}

ArraySteps NamedAxes::steps_of(const ChunkedArray& array, const ArrayAxes& axes, bool is_alone, Inventory& inventory) {
  ArraySteps steps(array.shape.size());
  if (!conditions_.empty()) select(array, steps, inventory);
  const std::string letters = letters_of(array);
  if (letters.empty() || !array.letters.empty() || axes.shape != array.shape) return steps;

  const bool follows_names = options_.axes.size() != letters.size();
  const uint64_t levels = ArrayAxes{array.shape, letters}.size(std::string(1, level_letter));
  if (follows_names && levels > limits::bands)
    throw refusal(array, Failure::data, fmt::format("has more than {}", count_of(limits::bands, "level")));
  for (size_t axis = 0; axis < letters.size(); ++axis) {
    const bool are_levels = letters[axis] == level_letter;
    if (axes.letters[axis] == 'C' && array.shape[axis] <= limits::bands) {
      name_channels(array, axis, are_levels, steps);
    } else if (are_levels && follows_names) {
      steps.levels[axis] = labels_along(array, axis);
    }
  }
  if (is_alone && !steps.has_levels()) steps.only_level = level_without_axis(array);
  return steps;
}

}  // namespace pixstat::inline formats
