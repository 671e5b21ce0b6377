#pragma once

#include "core/dataset/source.hpp"

namespace pixstat {

/// The files that `list` names, one a line, in its order. Relative paths start at `base`.
std::unique_ptr<Feed> read_file_list(const FileList& list, const Source& base, const Storage& storage,
                                     const Selection& selection);

}  // namespace pixstat
