#pragma once

#include <optional>

#include "core/formats/video/plan.hpp"
#include "core/storage/byte_source.hpp"

namespace pixstat::video {

/// The container of a file that begins so, unless it says that it holds sound or still images.
std::optional<Container> container_of(Bytes head);

/// Whether the file is shorter than its container states. FFmpeg takes many such cuts for the end.
bool ends_early(const ByteSource& file, Container container);

}  // namespace pixstat::video
