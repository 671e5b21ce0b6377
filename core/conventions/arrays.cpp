#include "core/conventions/arrays.hpp"

#include "core/base/path.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline conventions {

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

bool names_a_stack(std::string_view key, std::string_view path) {
  constexpr std::string_view words = "images imgs inputs photos frames slices stack batch shard chunk part fold";
  return has_word(key, words) || has_word(name_in(path), words);
}

bool names_one_sample(std::string_view key, std::string_view path) {
  const bool is_numbered = name_in(path).find_first_of("0123456789") != std::string_view::npos;
  return !names_a_stack(key, path) && (has_image_word(key) || is_numbered || is_number(name_in(folder_of(path))));
}

bool names_one_image(std::string_view key) {
  return has_image_word(key) && !names_a_stack(key, "") && !has_word(key, "id ids size sizes shape shapes");
}

}  // namespace pixstat::inline conventions
