#pragma once

#include "core/fs/tree.hpp"
#include "pixstat/allowed_roots.hpp"

namespace pixstat::inline fs {

/// This machine's files, within the roots.
std::shared_ptr<const Tree> disk_tree(AllowedRoots roots);

/// A file that may also be a pipe, or "-" for standard input: opening it as a stream waits for a writer. `roots` must
/// outlive it.
std::unique_ptr<StoredFile> file_or_pipe(const Source& place, const AllowedRoots& roots);

}  // namespace pixstat::inline fs
