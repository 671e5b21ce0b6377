#pragma once

#include <string_view>

namespace pixstat::inline fs {
class StoredFile;
}

namespace pixstat::inline formats {

/// Whether the dataset around this NIfTI file says that a fourth axis holds channels, as the Medical Decathlon does by
/// its folders' names and its dataset.json. `file` may be null.
bool has_modalities(std::string_view path, const StoredFile* file);

}  // namespace pixstat::inline formats
