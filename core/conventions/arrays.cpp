#include "core/conventions/arrays.hpp"

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/splits.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline conventions {
namespace {

bool has_numbered_word(std::string_view name, std::string_view words) {
  std::string_view word;
  for (std::string_view run; !(run = next_run(name)).empty(); word = run) {
    if (is_number(run) && is_one_of(word, words)) return true;
  }
  return false;
}

bool names_a_stack(std::string_view name) {
  return has_word(name, "images imgs inputs photos frames slices stack batch shard chunk part fold");
}

/// A plural, a split, or what x and y are to a model.
bool names_many(std::string_view name) {
  for (std::string_view run; !(run = next_run(name)).empty();) {
    const bool is_plural = run.size() > 3 && run.ends_with('s') && !is_one_of(run.substr(run.size() - 2), "ss us is");
    if (is_plural || is_one_of(run, "x y") || split_of_word(run)) return true;
  }
  return false;
}

}  // namespace

bool is_label_name(std::string_view name) {
  return !find_marker(name).word.empty() || has_word(name, "y");
}

bool names_labels(std::string_view key, std::string_view path) {
  for (const std::string_view name : {key, name_in(path), name_in(folder_of(path))}) {
    if (is_label_name(name)) return true;
    if (has_image_word(name)) return false;
  }
  return false;
}

ArrayHint hint_of_names(std::string_view key, std::string_view path) {
  const std::string_view stem = without_extension(without_compression(name_in(path)));
  if (names_a_stack(key) || names_a_stack(stem)) return ArrayHint::stack;
  const bool is_numbered = stem.find_first_of("0123456789") != std::string_view::npos;
  if (is_numbered || has_image_word(key) || is_number(name_in(folder_of(path)))) {
    constexpr std::string_view words = "volume volumes vol ct mr mri pet tomogram tomograms case patient subject";
    return has_word(key, words) || has_word(path, words) ? ArrayHint::volume : ArrayHint::sample;
  }
  return (names_many(key) || names_many(stem)) && !names_channels(key, path) ? ArrayHint::stack : ArrayHint::none;
}

bool names_channels(std::string_view key, std::string_view path) {
  constexpr std::string_view words =
      "latent latents feature features feat feats embedding embeddings activations bands channels hsi hyperspectral "
      "multispectral spectral";
  return has_word(key, words) || has_word(path, words);
}

bool names_one_image(std::string_view key) {
  return has_image_word(key) && !names_a_stack(key) && !has_word(key, "id ids size sizes shape shapes");
}

std::string without_numbers(std::string_view name) {
  std::string pattern;
  for (const char letter : name) {
    if (!is_digit(letter) || !pattern.ends_with('#')) pattern += is_digit(letter) ? '#' : letter;
  }
  return pattern;
}

bool numbers_a_band(std::string_view name) {
  return has_numbered_word(name, "b band c ch channel");
}

bool numbers_a_resolution(std::string_view name) {
  return has_numbered_word(name, "s scale level resolution resolutionlevel");
}

unsigned pressure_in(std::string_view name) {
  const auto number = parse_number<unsigned>(name.substr(name.find_last_not_of("0123456789") + 1));
  const bool is_usual = number <= 1000U && (number.value_or(1) % 25 == 0 ||
                                            is_among(std::to_string(number.value_or(0)), "1 2 3 5 7 10 20 30 70"));
  return is_usual ? *number : 0;
}

std::string variable_name(std::string_view key) {
  std::string name = without_split_words(name_in(key), '/');
  for (size_t at = 0; (at = name.find('/')) != std::string::npos;) {
    const size_t first = at > 0 && !is_letter(name[at - 1]) && !is_digit(name[at - 1]) ? at - 1 : at;
    name.erase(first, at > 0 ? at + 1 - first : name.find_first_not_of("/_-. "));
  }
  return name.empty() ? "images" : name;
}

}  // namespace pixstat::inline conventions
