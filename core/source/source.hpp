#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/source/fence.hpp"
#include "core/source/filter.hpp"
#include "core/source/item.hpp"

namespace pixstat {

/// Something that the user named.
struct Source {
  /// As the user wrote it. Messages show this, so a server's own paths stay unknown.
  std::string label;
  /// Where it is on this machine, or "-" for standard input.
  std::string location;
  /// For an upload. `location` is then only the name of the file that is sent, if it has one.
  std::shared_ptr<Pipe> pipe;
};

/// How sources are to be read.
struct Reading {
  Filter filter;
  Fence fence;
  std::string key;
  bool channels_first = false;
  /// All that a source knows of image formats.
  bool (*is_image_name)(std::string_view path) = nullptr;
  bool (*is_decodable)(Bytes head) = nullptr;
  size_t head_bytes = 0;

  /// For a file that cannot be looked into.
  bool might_be_image(std::string_view path) const;
};

/// Lists the sources, in their order and each folder by name, without reading any image. With `list`, it gives the
/// files named there instead, relative to the one source or else to the list. `reading` must outlive the feed.
std::unique_ptr<Feed> list_sources(const std::vector<Source>& sources, const std::optional<Source>& list,
                                   const Reading& reading);

}  // namespace pixstat
