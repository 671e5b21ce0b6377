#pragma once

#include "core/formats/format.hpp"
#include "core/fs/folder.hpp"
#include "core/layout/description.hpp"

namespace pixstat::inline dataset {

/// Finds what the decoder of this file may need beside it. `folder` holds the file, or is null. The result refers to
/// all of these. Throws as a Tree does.
Surroundings surroundings_of(std::string_view path, StoredFile& file, const Folder* folder, const ReadOptions* options);

/// For the cache: changes when a companion changes, appears or disappears, and with what the dataset says of the
/// image's axes. None if a change could go unnoticed.
std::optional<std::string> version_of_companions(const Surroundings& around);

/// None if there is no such file within reach. Throws Error.
std::optional<Description> description_at(const Folder& folder, const std::string& path);

}  // namespace pixstat::inline dataset
