#pragma once

#include <memory>

#include "core/source/source.hpp"
#include "core/source/stream.hpp"

namespace pixstat {

/// Streams all that is in a container, and in the containers within it. `container` holds a TopContainer; it, `stream`
/// and `reading` must outlive the feed.
std::unique_ptr<Feed> read_container(const Item& container, Stream& stream, const Reading& reading);

}  // namespace pixstat
