#pragma once

#include <map>
#include <set>
#include <variant>

#include "core/dataset/unit_id.hpp"
#include "core/formats/format.hpp"
#include "core/fs/folder.hpp"
#include "pixstat/options.hpp"

namespace pixstat::inline dataset {

/// What a file's name, or the list that names it, says that it is.
enum class Claim : uint8_t { nothing, image, container };

Claim claim_of(std::string_view path);

class Reach;

/// Paths, each with what its list says of it, which may be null.
using Members = std::map<std::string, std::shared_ptr<const UnitFacts>, std::less<>>;

/// Which of the units in a source or a container a scan takes.
struct Part {
  Shard shard;
  /// If set, only the units of these paths.
  std::shared_ptr<const Members> members;
  /// Each of them that does not come is a problem.
  bool expects_members = true;
  /// If set, not those that the scan also reads unpacked.
  std::shared_ptr<const Reach> reach;
};

/// A folder that is one container, as a Zarr store is. It is its item's `folder`.
struct FolderContainer {
  const Format* format;
};

/// What a feed gives to a worker.
struct Item {
  UnitId id;
  std::variant<Unread, std::unique_ptr<Unit>, std::unique_ptr<StoredFile>, FolderContainer> content;
  Claim claim = Claim::nothing;
  /// Where the file's companions are. Null if it has none.
  SharedFolder folder;
  /// As in Entry.
  std::optional<uint64_t> piece;
  /// For a container.
  Part part;
  /// The unit's hash, if a Sampler does not take it.
  std::optional<uint64_t> unsampled;
  /// Its reader has applied --where.
  bool meets_conditions = false;

  /// With the claim of its name.
  static Item of_file(UnitId id, std::unique_ptr<StoredFile> file, SharedFolder folder = nullptr);

  /// Null if it is not a file.
  StoredFile* file() const;
  /// What messages call a file or a container.
  const std::string& label() const;
  size_t held_bytes() const;
};

/// Gives items in a fixed order, to one thread at a time. Throws Error where it cannot go on.
class Feed {
 public:
  virtual ~Feed() = default;
  virtual std::optional<Item> next() = 0;
  /// The next items, where a worker can make them: at most `wanted`, unless they can be read only together. Otherwise
  /// none, and `next` goes on. A run of no items is work that will save the feed time later.
  virtual std::optional<Run<Item>> next_run(size_t /*wanted*/) { return std::nullopt; }
};

/// A feed of this one item, or of none.
std::unique_ptr<Feed> feed_of_one(std::optional<Item> item);

}  // namespace pixstat::inline dataset
