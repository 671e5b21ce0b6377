#pragma once

#include "core/fs/connection.hpp"
#include "core/fs/tree.hpp"
#include "pixstat/allowed_roots.hpp"

namespace pixstat::inline fs {

/// The datasets of the Hugging Face Hub, within the roots. A revision keeps the commit that it had when it was first
/// asked for. The pool must outlive it. Throws Error.
std::shared_ptr<const Tree> hub_tree(ConnectionPool& pool, AllowedRoots roots);

}  // namespace pixstat::inline fs
