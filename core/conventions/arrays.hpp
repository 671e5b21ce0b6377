#pragma once

#include <string_view>

namespace pixstat::inline conventions {

// What an array's key and its file's path say of it. Either may be empty.

/// For one name, such as "masks" or "y_train".
bool is_label_name(std::string_view name);
/// The nearest name that says anything decides: the key, the file's, or its folder's.
bool names_labels(std::string_view key, std::string_view path);
/// As "images" and "batch_3.npy" do.
bool names_a_stack(std::string_view key, std::string_view path);
/// Files that hold one sample each are numbered, or lie in numbered folders.
bool names_one_sample(std::string_view key, std::string_view path);
/// As "image" does, unlike "images" and "image_size".
bool names_one_image(std::string_view key);

}  // namespace pixstat::inline conventions
