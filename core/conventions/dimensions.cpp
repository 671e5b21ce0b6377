#include "core/conventions/dimensions.hpp"

#include <algorithm>
#include <array>

#include "core/conventions/words.hpp"

namespace pixstat::inline conventions {

char letter_of_dimension(std::string_view name) {
  constexpr std::array<std::pair<char, std::string_view>, 6> words{
      {{'W', "x w lon longitude rlon width col cols column columns nx xc west_east"},
       {'H', "y h lat latitude rlat row rows line lines ny yc south_north"},
       {'C', "c band bands channel channels variable wavelength rgb color"},
       {'Z', "z depth height altitude slice slices"},
       {level_letter,
        "level levels lev plev pressure pressure_level isobaric isobaricinhpa hybrid model_level bottom_top"},
       {'N',
        "n t time times valid_time date step lead_time prediction_timedelta year month day hour sample samples batch "
        "image images index member number realization ensemble"}}};
  for (const auto& [letter, names] : words) {
    if (is_one_of(name, names)) return letter;
  }
  return '?';
}

std::string letters_of_dimensions(const std::vector<std::string>& names) {
  const bool has_rows = std::ranges::count(names, 'H', letter_of_dimension) > 0;
  const bool is_map =
      std::ranges::any_of(names, [](const std::string& name) { return is_one_of(name, "lat latitude rlat"); });
  std::string letters;
  for (const std::string& name : names) {
    char letter = !has_rows && is_one_of(name, "height") ? 'H' : letter_of_dimension(name);
    // The sea at two depths, or the wind at two heights, differs as the air on two levels does.
    if (letter == 'Z' && is_map) letter = level_letter;
    letters += letter == 'N' || letter == level_letter || letters.find(letter) == std::string::npos ? letter : '?';
  }
  return std::ranges::count(letters, 'H') == 1 && std::ranges::count(letters, 'W') == 1 ? letters : "";
}

std::string channel_of_level(std::string_view variable, std::string_view level) {
  const bool is_joined = level.empty() || (variable.size() == 1 && is_number(level.substr(0, 1)));
  return std::string(variable) + (is_joined ? "" : "_") + std::string(level);
}

}  // namespace pixstat::inline conventions
