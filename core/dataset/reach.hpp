#pragma once

#include <mutex>

#include "core/dataset/selection.hpp"
#include "core/dataset/storage.hpp"

namespace pixstat::inline dataset {

/// Which files a scan's sources lead to, without a walk. A real path is one as `canonical_location` gives it. Any
/// thread may call it.
class Reach {
 public:
  /// `names` are what the sources' paths begin with.
  Reach(const std::vector<Source>& sources, std::vector<std::string> names, Storage storage, Selection selection);

  const Storage& storage() const { return storage_; }
  /// The scan's, but what it is asked does not count as a glob's match.
  const Selection& selection() const { return selection_; }
  bool has_several_sources() const { return places_.size() > 1; }

  /// Whether a walk that comes to this file reads it.
  bool walk_reads(const UnitId& id, const Source& place) const;
  /// The outermost source that reads what has this real path and lies at `place`.
  std::optional<size_t> reader_of(std::string_view real_path, const Source& place) const;
  /// Whether this is a source or lies in one.
  bool holds(std::string_view real_path) const;
  /// The same, or whether a source lies in it.
  bool leads_to_source(std::string_view real_path) const;
  /// Whether `test` holds for a name in this folder that is a source, or on the way to one.
  bool any_way_from(std::string_view real_folder, const std::function<bool(std::string_view name)>& test) const;

  /// Saves a thread the system calls for the next file in the same folder.
  struct LastFolder {
    SharedFolder folder;
    std::string real_path;
  };
  /// Whether another source has this item too, and is the one that counts it. `is_named` if it is its source.
  bool is_in_other_source(const Item& item, bool is_named, LastFolder& last) const;

 private:
  void place_behind_links(const std::vector<Source>& sources);

  std::vector<std::string> names_;
  Storage storage_;
  Selection selection_;
  /// Each source's real path, or its path in the source that links to it. Empty for a stream.
  std::vector<std::string> places_;
  /// The first source at each place.
  std::map<std::string, size_t, std::less<>> sources_;

  mutable std::mutex mutex_;
  mutable std::map<std::string, bool> has_images_;
};

}  // namespace pixstat::inline dataset
