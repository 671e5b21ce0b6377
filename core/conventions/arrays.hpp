#pragma once

#include <string>
#include <string_view>

namespace pixstat::inline conventions {

// What an array's key and its file's path say of it. Either may be empty.

/// For one name, such as "masks" or "y_train".
bool is_label_name(std::string_view name);
/// The nearest name that says anything decides: the key, the file's, or its folder's.
bool names_labels(std::string_view key, std::string_view path);
/// What the names say of an array with three axes.
enum class ArrayHint {
  none,
  /// As "images", "batch_3.npy", "faces.npy" and "x_train.npy" do.
  stack,
  /// Files that hold one sample each are numbered, or lie in numbered folders.
  sample,
  /// A sample under a name such as "volumes/7.npy" or "case_07.h5".
  volume,
};
ArrayHint hint_of_names(std::string_view key, std::string_view path);
/// As "latents" and "bands" do.
bool names_channels(std::string_view key, std::string_view path);
/// As "image" does, unlike "images" and "image_size".
bool names_one_image(std::string_view key);

/// "case#/image" for "case17/image".
std::string without_numbers(std::string_view name);
/// As "band3" and "ch_0" do.
bool numbers_a_band(std::string_view name);
/// As "s0" and "level_2" do.
bool numbers_a_resolution(std::string_view name);
/// The number that ends a name such as "z500", if it may be a pressure level in hectopascals. Otherwise 0.
unsigned pressure_in(std::string_view name);
/// What the splits of one array have in common: "images" for "train/images", "train_images" and "images_val".
std::string variable_name(std::string_view key);

}  // namespace pixstat::inline conventions
