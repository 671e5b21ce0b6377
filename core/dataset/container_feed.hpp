#pragma once

#include <memory>

#include "core/dataset/source.hpp"
#include "core/storage/stream.hpp"

namespace pixstat {

/// Streams all that is in a container, and in the containers within it. `container` holds a TopContainer; it, `stream`
/// and `reading` must outlive the feed.
std::unique_ptr<Feed> read_container(const Item& container, Stream& stream, const Reading& reading);

}  // namespace pixstat
