#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "core/dataset/source.hpp"
#include "core/storage/stream.hpp"

namespace pixstat {

/// A file in an archive. Its stream is valid until the archive is asked for the next member.
struct MemberFile {
  Stream* stream;
  std::optional<uint64_t> size;
};

/// A hard or symbolic link in an archive, to the member of this name.
struct MemberLink {
  std::string target;
};

struct Member {
  /// Empty for the one image of a container that has no more.
  std::string name;
  std::variant<Skipped, MemberFile, MemberLink, FileBytes, ArrayImage, Rejected, AmbiguousInput> content;
};

/// Gives what is in a stream, which must outlive it. Throws BrokenContainer where it cannot know what is missing.
class Container {
 public:
  virtual ~Container() = default;
  virtual std::optional<Member> next() = 0;
};

/// Within a source, containers are known by their names: a .pt or an .xlsx is a zip too.
bool is_container_name(std::string_view path, const Reading& reading);
/// Whether it holds files with paths of their own, for globs to match.
bool is_archive_name(std::string_view path);
bool is_numpy_name(std::string_view path);
/// Whether the globs take this file or, if it is an archive, may take something in it.
bool is_wanted(const Item& file, const Reading& reading);
/// "a.tar" for "a.tar.gz".
std::string_view without_compression(std::string_view path);

/// Decompresses if need be, and opens what the content shows. What is no container comes as one nameless file.
std::unique_ptr<Container> open_container(Stream& stream, std::string_view path, const Reading& reading);

}  // namespace pixstat
