#pragma once

#include "core/fs/s3_object.hpp"
#include "core/fs/stored_file.hpp"

namespace pixstat::inline fs {

class S3Store;

/// `store` must outlive it.
std::unique_ptr<StoredFile> s3_file(S3Object object, S3Store& store);

}  // namespace pixstat::inline fs
