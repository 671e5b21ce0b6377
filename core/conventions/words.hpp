#pragma once

#include <string_view>

namespace pixstat::inline conventions {

// The words by which datasets name their inputs and labels. All arguments are single names, not paths, in any case.

/// A word for labels, depth maps or auxiliary bands in a name.
struct Marker {
  /// In our spelling, such as "mask" for "Masks". Empty if the name has none.
  std::string_view word;
  /// As the name has it.
  std::string_view text;
};

/// The first one in the name.
Marker find_marker(std::string_view name);
bool is_depth_marker(std::string_view word);
/// These bands lie beside those of a satellite scene, and are not measurements.
bool is_auxiliary_marker(std::string_view word);

/// The marker of pictures that are there for people, such as thumbnails and logos.
inline constexpr std::string_view preview_marker = "preview";
bool has_preview_word(std::string_view name);

/// Whether the name has a word such as "image" or "rgb".
bool has_image_word(std::string_view name);
/// Whether the word says how an image was made, as "thermal" and "noisy" do, and so is hardly the name of a class.
bool is_modality_word(std::string_view word);
/// Whether this run of letters says only what role a file has, and not which sample it belongs to.
bool is_role_word(std::string_view letters);

/// Whether the name of an input or a series has only well-known words, single letters and single digits, as "S2Hand"
/// and "left_masks" do, and so cannot be that of a person or a case.
bool is_generic_name(std::string_view name);

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Bytes outside ASCII count as letters.
inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) > 127;
}

/// Takes the next run of letters or of digits from `text`. Empty at the end.
std::string_view next_run(std::string_view& text);
bool is_number(std::string_view text);
/// Whether `word`, in any case, is in `words`, which are in lower case and separated by spaces.
bool is_one_of(std::string_view word, std::string_view words);

/// Whether any run of letters in the name is.
bool has_word(std::string_view name, std::string_view words);

}  // namespace pixstat::inline conventions
