#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "core/base/path.hpp"

namespace pixstat::inline base {
struct UnitFacts;
}

namespace pixstat::inline dataset {

/// The address of a unit, or of a file or a folder on the way to one: its source, its file, and its member in that.
struct UnitId {
  /// As the document names it.
  std::string path;
  /// Where in `path` the path within the source begins. It is past the end for a source that holds other things.
  size_t within_at = 0;
  /// The number of its source.
  size_t source = 0;
  /// For what a reader found in a file, such as a row of an array: how much of `path` names that file.
  size_t file_size = std::string::npos;
  /// May be null. What lies in a folder or a container inherits them.
  std::shared_ptr<const UnitFacts> facts;

  std::string_view within() const { return std::string_view(path).substr(std::min(within_at, path.size())); }
  /// The same, but the name where the source is this one image.
  std::string_view image_path() const { return within().empty() ? name_in(path) : within(); }
  std::string_view file() const { return std::string_view(path).substr(0, file_size); }
  bool is_member() const { return file_size != std::string::npos; }

  /// Of a file in this folder or archive.
  UnitId file_in(std::string_view name) const {
    return {join_path(path, name), within_at, source, std::string::npos, facts};
  }
  /// Of a member of this file. The name is empty if there is no other.
  UnitId member(std::string_view name) const { return {join_path(path, name), within_at, source, path.size(), facts}; }

  /// Of a source whose files' paths begin with `name`, which may be empty.
  static UnitId of_source(const std::string& name, size_t source) {
    return {name, name.empty() ? 0 : name.size() + 1, source};
  }
};

}  // namespace pixstat::inline dataset
