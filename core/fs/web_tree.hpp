#pragma once

#include "core/fs/connection.hpp"
#include "core/fs/tree.hpp"
#include "pixstat/allowed_roots.hpp"

namespace pixstat::inline fs {

/// The files at http and https addresses, within the roots. It has no listings, and takes a page for a folder. The
/// pool must outlive it.
std::shared_ptr<const Tree> web_tree(ConnectionPool& pool, AllowedRoots roots);

}  // namespace pixstat::inline fs
