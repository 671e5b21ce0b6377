#include "core/formats/chunked/array_survey.hpp"

#include <fnmatch.h>

#include "core/base/path.hpp"
#include "core/conventions/dimensions.hpp"
#include "core/conventions/templates.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline formats {
namespace {

/// So many arrays are samples, and neither the levels of a pyramid nor the bands of one scene.
constexpr size_t many_arrays = 16;
/// More planes with free names are samples.
constexpr size_t max_planes_of_one_grid = 256;
constexpr uint64_t min_side_of_lone_plane = 16;
/// Joints, boxes and points have fewer on an axis.
constexpr uint64_t min_large_side = 8;

// The traits of an array.
std::string form_of(const ChunkedArray& array) {
  return array.type + shape_text(array.shape);
}

std::string pattern_of(const ChunkedArray& array) {
  return "pattern " + without_numbers(name_in(array.name));
}

std::string siblings_of(const ChunkedArray& array) {
  return "group " + std::string(folder_of(array.name)) + form_of(array);
}

bool names_a_side(const ChunkedArray& array, char letter) {
  return std::ranges::count(array.dimensions, letter, letter_of_dimension) > 0;
}

bool has_large_sides(const Shape& shape) {
  const auto are_large = [](uint64_t rows, uint64_t columns) { return std::min(rows, columns) >= min_large_side; };
  return shape.size() > 2 && std::ranges::adjacent_find(shape, are_large) != shape.end();
}

/// As "s0", "level_1" or "2".
bool may_be_resolution(std::string_view name) {
  return numbers_a_resolution(name) || (name_in(name).size() == 1 && is_number(name_in(name)));
}

}  // namespace

bool ArraySurvey::Key::matches(const std::string& name) const {
  return !text.empty() && (name_in(name) == text || ::fnmatch(text.c_str(), name.c_str(), 0) == 0);
}

ArraySurvey::ArraySurvey(const ArrayList& arrays, const std::vector<std::string>& keys) {
  for (const std::string& given : keys) {
    std::string text = given.substr(given.starts_with('/') ? 1 : 0);
    if (text.ends_with('/')) text.pop_back();
    keys_.push_back({given, text});
  }
  for (size_t i = 0; i < arrays.size; ++i) {
    const SharedArray array = arrays.at(i);
    coordinates.add(array);
    has_named_grid_ = has_named_grid_ || (names_a_side(*array, 'H') && names_a_side(*array, 'W'));
    has_large_images_ = has_large_images_ || (has_large_sides(array->shape) && !is_label_name(array->name));
    for (Key& key : keys_) {
      const bool is_exact = (array->name == key.text && (!key.text.empty() || arrays.size == 1)) ||
                            (array->name.empty() && !array->is_declared_image);
      if (is_exact && !key.exact) key.exact = array->name;
      key.has_match = key.has_match || key.matches(array->name);
      key.has_member = key.has_member || is_within(array->name, key.text);
    }
  }
  is_narrowed_ = std::ranges::any_of(keys_, &Key::is_group);
  for (size_t i = 0; i < arrays.size; ++i) {
    if (const SharedArray array = arrays.at(i); offers(*array)) count(*array);
  }
}

std::set<std::string> ArraySurvey::met_keys() const {
  std::set<std::string> met;
  for (const Key& key : keys_) {
    if (key.exact || key.has_match || key.has_member) met.insert(key.given);
  }
  return met;
}

// By its path, or else its last name or a glob. The latter two mean a pyramid's full level if they fit that too.
const ArraySurvey::Key* ArraySurvey::key_of(const ChunkedArray& array) const {
  const auto key = std::ranges::find_if(keys_, [&](const Key& one) {
    return one.exact ? array.name == *one.exact
                     : one.matches(array.name) && (array.full_level.empty() || !one.matches(array.full_level));
  });
  return key != keys_.end() ? &*key : nullptr;
}

bool ArraySurvey::offers(const ChunkedArray& array) const {
  if (names(array)) return true;
  if (coordinates.contains(array) || product_of(array.shape) == 0) return false;
  // Beside images, these are zonal means, stations' series, or a robot's joints.
  const bool is_off_grid =
      array.dimensions.empty()
          ? has_large_images_ && array.shape.size() > 2 && !has_large_sides(array.shape) && !array.is_declared_image
          : has_named_grid_ && (letters_of_dimensions(array.dimensions).empty() ||
                                !(names_a_side(array, 'H') || names_a_side(array, 'W')));
  if (is_off_grid && !is_keyed()) return false;
  if (!is_narrowed_) return array.full_level.empty();
  return std::ranges::any_of(keys_, [&](const Key& key) {
    return key.is_group() && is_within(array.name, key.text) &&
           (array.full_level.empty() || !is_within(array.full_level, key.text));
  });
}

void ArraySurvey::count(const ChunkedArray& array) {
  const uint64_t name = hash_of_path(name_in(array.name));
  for (const std::string& trait : {pattern_of(array), pattern_of(array) + form_of(array), siblings_of(array)}) {
    Count& alike = counts_[hash_of_path(trait)];
    if (alike.arrays++ == 0) alike.first_name = name;
    alike.namesakes += name == alike.first_name ? 1 : 0;
  }
  Count& siblings = counts_[hash_of_path(siblings_of(array))];
  const unsigned pressure = pressure_in(array.name);
  if (pattern_of(array).ends_with('#')) siblings.pressures += pressure > 0 ? 1 : -1;
  siblings.has_sure_pressure = siblings.has_sure_pressure || pressure == 850 || pressure == 925;
}

const ArraySurvey::Count& ArraySurvey::those_with(const std::string& trait) const {
  return counts_.at(hash_of_path(trait));
}

bool ArraySurvey::is_quantity(const ChunkedArray& array) const {
  if (!array.dimensions.empty() || numbers_a_band(name_in(array.name))) return true;
  const Count& siblings = those_with(siblings_of(array));
  if (siblings.has_sure_pressure && siblings.pressures > 0 && siblings.arrays > 1) return true;
  // Planes of floats with different words for names, where the file has nothing else.
  return array.shape.size() == 2 && array.type[1] == 'f' && !has_large_images_ && !has_image_word(array.name) &&
         siblings.arrays <= max_planes_of_one_grid &&
         2 * those_with(pattern_of(array) + form_of(array)).names() <= siblings.arrays && !is_code(name_in(array.name));
}

std::string ArraySurvey::samples_name(const ChunkedArray& array) const {
  if (is_quantity(array) || numbers_a_band(array.name) || numbers_a_resolution(array.name)) return "";
  const Count& numbered = those_with(pattern_of(array));
  // Each of many demonstrations may have cam0, cam1 and cam2.
  const bool has_enough =
      is_narrowed_ ? numbered.names() > 1 : those_with(pattern_of(array) + form_of(array)).names() > 2;
  if (numbered.names() >= many_arrays || (has_enough && numbered.names() > numbered.namesakes))
    return variable_name(without_numbers(array.name));
  return those_with(siblings_of(array)).arrays >= many_arrays ? variable_name(folder_of(array.name)) : "";
}

std::string ArraySurvey::variable_of(const ChunkedArray& array) const {
  if (const Key* const key = key_of(array)) {
    const bool is_glob = !key->exact && name_in(array.name) != key->text;
    return is_glob && !is_quantity(array) ? key->text : variable_name(array.name);
  }
  if (array.is_declared_image) return variable_name("");
  if (std::string samples = samples_name(array); !samples.empty()) return samples;
  return may_be_resolution(array.name) ? "" : variable_name(array.name);
}

bool ArraySurvey::is_plane(const ChunkedArray& array) const {
  if (array.shape.size() != 2 || !array.dimensions.empty() || std::ranges::min(array.shape) < min_side_of_lone_plane)
    return false;
  // The second is as in a group "images" with an array for each.
  return (is_quantity(array) && has_sides_of_an_image(array.shape)) ||
         (!names(array) && has_image_word(array.name) && !samples_name(array).empty());
}

}  // namespace pixstat::inline formats
