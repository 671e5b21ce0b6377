#pragma once

#include "core/fs/tree.hpp"
#include "pixstat/allowed_roots.hpp"

namespace pixstat::inline fs {

class S3Store;

/// The keys of all buckets as if they were paths, within the roots. `store` must outlive it.
std::shared_ptr<const Tree> s3_tree(S3Store& store, AllowedRoots roots);

}  // namespace pixstat::inline fs
