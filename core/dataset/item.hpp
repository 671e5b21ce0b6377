#pragma once

#include <set>

#include "core/base/path.hpp"
#include "core/formats/reader.hpp"
#include "core/fs/stored_file.hpp"

namespace pixstat::inline dataset {

/// What a file's name, or the list that names it, says that it is.
enum class Claim { nothing, image, container };

/// What a source gives to a worker.
struct Item {
  /// As the document names it.
  std::string path;
  /// Where in `path` the path within the source begins; this may be past its end.
  size_t within_at = 0;
  std::variant<Verdict, std::unique_ptr<Unit>, std::unique_ptr<StoredFile>> content;
  Claim claim = Claim::nothing;
  /// For what comes from a .npy or .npz in an archive: how much of `path` names that file.
  size_t numpy_path_length = 0;
  size_t source_index = 0;
  /// Its hash, if a Sampler does not take it.
  std::optional<uint64_t> unsampled;
  /// It was found by listing a folder, and was not named by the user or a list.
  bool is_found = false;
  /// It is a file outside its container, whose row only names it.
  bool is_outside = false;
  /// It falls to another shard, and only stands in for what its container holds.
  bool is_foreign = false;
  /// Of a container of which a list names only some members: their paths.
  std::unique_ptr<std::set<std::string>> members;

  std::string_view within() const { return std::string_view(path).substr(std::min(within_at, path.size())); }
  /// The same, but the file's name where the source is that one image.
  std::string_view image_path() const { return within().empty() ? name_in(path) : within(); }
  /// Null if it is not a file.
  StoredFile* file() const;
  /// Makes it this file, with the claim of its name.
  void set_file(std::unique_ptr<StoredFile> stored);
  size_t held_bytes() const;
};

/// Gives items in a fixed order, to one thread at a time. Throws Error where it cannot go on.
class Feed {
 public:
  virtual ~Feed() = default;
  virtual std::optional<Item> next() = 0;
};

}  // namespace pixstat::inline dataset
