#pragma once

#include "core/dataset/archive_sidecars.hpp"
#include "core/dataset/source.hpp"

namespace pixstat::inline dataset {

/// Streams all that is in a container, and in the containers within it. `stream` is the content of the container's
/// file. All arguments must outlive the feed. `sidecars` is for a caller that may read the container again.
std::unique_ptr<Feed> read_container(const Item& container, Stream& stream, const Selection& selection,
                                     const ReadOptions& options, ArchiveSidecars* sidecars = nullptr);

}  // namespace pixstat::inline dataset
