#pragma once

#include <functional>
#include <map>

#include "core/dataset/filter.hpp"
#include "core/dataset/item.hpp"

namespace pixstat::inline dataset {

class ExcludedPaths;
class GlobWatch;
class Storage;

/// Says which images a pass decodes.
struct Sampler {
  /// It gets the unit's hash under `seed`.
  std::function<bool(const UnitId& id, uint64_t hash)> takes;
  uint64_t seed = 0;
  /// False if the answer depends on the units that came before.
  bool is_predictable = true;
};

/// All that decides which units a scan counts: globs, exclusions, a list's members, the shard and the sample.
struct Selection {
  Filter filter;
  Part part;
  /// They say which files are containers, and which of their arrays or columns hold the units.
  ReadOptions reading;
  /// Both may be null, and must outlive it.
  const Sampler* sampler = nullptr;
  ExcludedPaths* excluded = nullptr;
  /// If set, it hears of what the globs are asked.
  std::shared_ptr<GlobWatch> globs;
  /// A project file at the top of a source that is an archive ends the scan.
  bool seeks_project = false;
  /// In place of `reading`, for a file of an input with options of its own. It may be empty, and may give null.
  std::function<const ReadOptions*(const UnitId&)> own_reading;
  /// For the addresses in the rows of tables. It may be null, and must outlive it.
  const Storage* storage = nullptr;

  const ReadOptions& reading_of(const UnitId& file) const;

  /// The same for what is in this container, with a watch of its own.
  Selection inside(const Item& container) const;

  /// Then no unit's fate depends on another's, and feeds may give runs.
  bool takes_all() const;
  /// Whether the globs take the file of this path within its source or, if it is an archive, may take something in it.
  bool wants(std::string_view path) const;
  /// Whether they take this file, whatever its name.
  bool takes(std::string_view path) const;
  /// Whether they may take something in this folder.
  bool enters(std::string_view folder) const;
  /// For an item that is not opened here, although the globs take it.
  void pass_over(const Item& item) const;
  /// Passes over it, and leaves the reason in its place.
  void skip(Item& item, Skipped why) const;
  /// The member that is this unit or holds it. Null if there is none.
  const Members::value_type* member_for(const UnitId& id) const;
  /// Whether there is one, or something in this container is one.
  bool lists(const UnitId& id) const;
  /// Whether this file or unit, or this piece of its file, falls to the shard.
  bool owns(const UnitId& id, std::optional<uint64_t> piece = std::nullopt) const;
  /// False only for a unit that will not be decoded, whichever shard it falls to.
  bool may_decode(const UnitId& id) const;
};

/// The items of `feed` that the selection takes, and a problem for each of its members that never came. Feeds apply
/// only the globs themselves, since those tell which folders to open. `named` is how many files the user gave as
/// sources. The selection must outlive the result.
std::unique_ptr<Feed> selected(std::unique_ptr<Feed> feed, const Selection& selection, const UnitId& top = {},
                               size_t named = SIZE_MAX);

}  // namespace pixstat::inline dataset
