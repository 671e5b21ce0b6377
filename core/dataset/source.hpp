#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/dataset/filter.hpp"
#include "core/dataset/item.hpp"
#include "core/storage/allowed_roots.hpp"

namespace pixstat {

class S3Store;

/// Something that the user named.
struct Source {
  /// As the user wrote it. Messages show this, so a server's own paths stay unknown.
  std::string label;
  /// Where it is on this machine, "-" for standard input, or s3://bucket/prefix.
  std::string location;
  /// For an upload. `location` is then only the name of the file that is sent, if it has one.
  std::shared_ptr<Pipe> pipe;
};

bool is_folder(const Source& source);
bool has_s3(const std::vector<Source>& sources);

/// What each one's files' paths begin with, among several sources. Behind a fence, real names stay unknown.
std::vector<std::string> source_names(const std::vector<Source>& sources, const AllowedRoots& fence);

/// --sample: takes the images whose paths hash to no more than a threshold. Without one, it takes none.
struct Sampler {
  uint64_t seed = 0;
  std::optional<uint64_t> threshold;
};

/// How sources are to be read.
struct Reading {
  Filter filter;
  AllowedRoots fence;
  std::string key;
  bool channels_first = false;
  /// All that a source knows of image formats.
  bool (*is_image_name)(std::string_view path) = nullptr;
  bool (*is_decodable)(Bytes head) = nullptr;
  size_t head_bytes = 0;

  uint64_t shard_index = 0;
  uint64_t shard_count = 1;
  std::optional<Sampler> sieve;
  /// Set if a source is in S3.
  std::shared_ptr<S3Store> s3;
  /// If set, hears of each path in a list.
  std::function<void(std::string_view)> on_listed;
  /// If set, tells the objects that need not be fetched.
  std::function<bool(const S3Object&)> is_cached;

  /// Whether the top-level file of this path within its source is this shard's.
  bool owns(std::string_view path) const;
  /// Set for an image that the sieve does not take.
  std::optional<Unsampled> sift(const Item& image) const;
  /// For a file that cannot be looked into.
  bool might_be_image(std::string_view path) const;
};

/// Lists the sources, in their order and each folder by name, without reading any image. With `list`, it gives the
/// files named there instead, relative to the one source or else to the list. `reading` must outlive the feed.
std::unique_ptr<Feed> list_sources(const std::vector<Source>& sources, const std::optional<Source>& list,
                                   const Reading& reading);

}  // namespace pixstat
