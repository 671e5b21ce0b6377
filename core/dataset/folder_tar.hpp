#pragma once

#include <memory>

#include "core/dataset/source.hpp"
#include "core/fs/stream.hpp"

namespace pixstat::inline dataset {

/// What a scan would read of a folder, as a tar that is made while it is read. Of a file that is neither an image nor a
/// container it holds only the start. The storage and the selection must outlive the stream, whose reads throw Error.
std::unique_ptr<Stream> tar_of_folder(const Source& folder, const Storage& storage, const Selection& selection);

}  // namespace pixstat::inline dataset
