#pragma once

#include "core/base/file.hpp"

namespace pixstat::inline base {

/// An empty file in TMPDIR that has no name, and so vanishes when it is closed. The Error says that `user` needs it.
File temporary_file(std::string_view user);
/// False, for example, in a container whose files are read-only.
bool has_temporary_folder();

}  // namespace pixstat::inline base
