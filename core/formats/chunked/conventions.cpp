#include "core/formats/chunked/conventions.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline formats {
namespace {

/// '?' for a name that says nothing.
char letter_of_dimension(std::string_view name) {
  constexpr std::array<std::pair<char, std::string_view>, 5> words{
      {{'W', "x w lon longitude rlon width col cols column columns nx xc west_east"},
       {'H', "y h lat latitude rlat row rows line lines ny yc south_north"},
       {'C', "c band bands channel channels variable wavelength rgb color"},
       {'Z', "z depth level levels lev plev pressure_level altitude slice slices bottom_top"},
       {'N', "n t time valid_time date step sample samples batch image images index member number"}}};
  for (const auto& [letter, names] : words) {
    if (is_one_of(name, names)) return letter;
  }
  return '?';
}

/// Empty unless the names tell the rows and the columns.
std::string letters_of_dimensions(const ChunkedArray& array) {
  if (array.dimensions.size() != array.shape.size()) return "";
  const auto is_rows = [](const std::string& name) { return letter_of_dimension(name) == 'H'; };
  const char height = std::ranges::any_of(array.dimensions, is_rows) ? 'Z' : 'H';
  std::string letters;
  for (size_t axis = 0; axis < array.shape.size(); ++axis) {
    const std::string& name = array.dimensions[axis];
    char letter = is_one_of(name, "height") ? height : letter_of_dimension(name);
    if (letter == '?' && array.shape[axis] == 1) letter = 'N';
    letters += std::ranges::count(letters, letter) < (letter == 'N' ? 2 : 1) ? letter : '?';
  }
  return std::ranges::count(letters, 'H') == 1 && std::ranges::count(letters, 'W') == 1 ? letters : "";
}

}  // namespace

AxesOrUnread decide_named_axes(const ChunkedArray& array, ArrayFacts facts, const ReadOptions& options) {
  const std::string letters = array.letters.empty() ? letters_of_dimensions(array) : array.letters;
  const bool is_complete = letters.find('?') == std::string::npos;
  if (!letters.empty() && is_complete) facts.named_axes = letters;
  AxesOrUnread reading = decide_axes(facts, options);
  const auto* const axes = std::get_if<ArrayAxes>(&reading);
  const auto agrees = [](char named, char guessed) { return named == '?' || named == guessed; };
  if (is_complete || !options.axes.empty() || axes == nullptr || std::ranges::equal(letters, axes->letters, agrees))
    return reading;
  return AmbiguousInput{fmt::format("has the axes ({}); add --axes {} with N, T, Z or C in place of each ?",
                                    printable(list_of(array.dimensions)), letters)};
}

void Coordinates::add_those_of(const ChunkedArray& array) {
  for (const char* const attribute : {"coordinates", "bounds", "climatology"}) {
    if (!array.texts.contains(attribute)) continue;
    for (const std::string_view name : split(array.texts.at(attribute), ' ')) {
      if (!name.empty()) named_.emplace(name[0] == '/' ? name.substr(1) : join_path(folder_of(array.name), name));
    }
  }
}

bool Coordinates::contains(const ChunkedArray& array) const {
  const std::string_view name = name_in(array.name);
  return is_one_of(name, "lat lon latitude longitude") || name.ends_with("_bnds") || name.ends_with("_bounds") ||
         named_.contains(array.name);
}

}  // namespace pixstat::inline formats
