#include "core/conventions/dimensions.hpp"

#include <algorithm>
#include <array>

#include "core/conventions/words.hpp"

namespace pixstat::inline conventions {

namespace {

constexpr std::string_view time_words = "t time times valid_time date";

}  // namespace

char letter_of_dimension(std::string_view name) {
  constexpr std::array<std::pair<char, std::string_view>, 8> words{
      {{'W', "x w lon longitude rlon width col cols column columns nx ni xc west_east"},
       {'H', "y h lat latitude rlat row rows line lines ny nj yc south_north"},
       {'C', "c band bands channel channels variable wavelength rgb color"},
       {'Z', "z depth height altitude slice slices"},
       {level_letter,
        "level levels lev plev pressure pressure_level isobaric isobaricinhpa hybrid model_level bottom_top"},
       {'N', time_words},
       {'N', "step lead_time prediction_timedelta year month day hour frame frames member number realization ensemble"},
       {'N',
        "n sample samples batch image images index patch patches tile tiles chip chips scene scenes event events"}}};
  for (const auto& [letter, names] : words) {
    if (is_one_of(name, names)) return letter;
  }
  return '?';
}

bool is_map(const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [](const std::string& name) { return is_one_of(name, "lat latitude rlat"); });
}

bool is_time_dimension(std::string_view name) {
  return is_one_of(name, time_words);
}

bool is_made_up_dimension(std::string_view name) {
  return name.empty() || has_word(name, "dim dimension axis");
}

std::string letters_of_dimensions(const std::vector<std::string>& names) {
  const bool has_rows = std::ranges::count(names, 'H', letter_of_dimension) > 0;
  std::string letters;
  for (const std::string& name : names) {
    char letter = !has_rows && is_one_of(name, "height") ? 'H' : letter_of_dimension(name);
    // The sea at two depths, or the wind at two heights, differs as the air on two levels does.
    if (letter == 'Z' && is_map(names)) letter = level_letter;
    letters += letter == 'N' || letter == level_letter || letters.find(letter) == std::string::npos ? letter : '?';
  }
  // Where all other axes are known, as in (nj, ni, time), those that are left are the rows and the columns.
  std::string missing = "HW";
  std::erase_if(missing, [&](char letter) { return letters.find(letter) != std::string::npos; });
  const auto unknown = static_cast<size_t>(std::ranges::count(letters, '?'));
  if (missing.empty()) return letters;
  if (unknown != missing.size() || unknown == letters.size()) return "";
  for (const char letter : missing) letters[letters.find('?')] = letter;
  return letters;
}

std::string channel_of_level(std::string_view variable, std::string_view level) {
  const bool is_joined = variable.empty() || level.empty() || (variable.size() == 1 && is_digit(level[0]));
  return std::string(variable) + (is_joined ? "" : "_") + std::string(level);
}

}  // namespace pixstat::inline conventions
