#pragma once

#include "core/dataset/neighbours.hpp"

namespace pixstat::inline dataset {

/// Files by their paths and a hash of their content, at 8 bytes each. It takes no more once it is full.
class FileSet {
 public:
  void add(std::string_view path, uint64_t content);
  bool empty() const { return keys_.empty(); }
  bool has(std::string_view path, uint64_t content);
  /// Whatever its content. Rarely, it is true of another path.
  bool may_have(std::string_view path);

 private:
  bool any_between(uint64_t low, uint64_t high);

  /// Sorted runs, each under half as long as the one before, and then those that came since the last search.
  std::vector<uint64_t> keys_;
  std::vector<size_t> run_ends_;
};

/// What the archives in one top-level container know of copies.
struct KnownFiles {
  /// Null if nothing beside the container is scanned.
  std::unique_ptr<Neighbours> neighbours;
  /// The members that count, by the document's paths.
  FileSet members;
  /// The same, by the paths that they would have if they were unpacked within the container.
  FileSet unpacked;
  /// A member's content costs a read where the archive is on disk. So a first reading looks only for namesakes, and if
  /// it finds any, a second one compares them. A pipe and a search for labels have only the second sort.
  bool compares_content = false;
  bool has_namesakes = false;
};

/// Tells which members of an archive the scan also reads unpacked: beside the top-level container, or in an archive
/// around this one. Of two within the container, the first counts.
class ArchiveCopies {
 public:
  /// `outer` is null at the top. The last two must outlive it.
  ArchiveCopies(const UnitId& archive, const ArchiveCopies* outer, const Selection& selection, KnownFiles& known);

  /// Whether `is_copy` will need the bytes of this image, although the scan does not decode it.
  bool needs_image(const std::string& name, const UnitId& id);
  /// Whether this container can be compared only once it has been read to its end.
  bool needs_whole(const std::string& name, const MemberFile& container);
  /// Each member must come to one of these three, once in a reading. The first takes an image that is not compressed,
  /// and only if its name shows that it is no copy.
  bool add_if_original(std::string_view name);
  bool is_copy(const Item& member);
  bool is_copy(const std::string& name, const MemberFile& container);

 private:
  struct Content;

  Content content_of(const Item& member) const;
  Content content_of(std::string_view name, const MemberFile& container) const;
  bool has_passed(const UnitId& id, const Content& content);
  bool has_namesake_beside(const std::string& name);
  template <class Test>
  bool any_place_beside(std::string_view name, Test test) const;
  std::string_view name_of(const UnitId& id) const;

  UnitId archive_;
  const Selection& selection_;
  KnownFiles& known_;
  /// Not for the members that a list names.
  bool is_on_;
  /// The folders that it may have been unpacked into: from the container's folder, and within the container.
  std::vector<std::string> homes_beside_;
  std::vector<std::string> homes_within_;
  /// The last folder that is known to lie in none of those beside it.
  std::optional<std::string> folder_without_copies_;
};

}  // namespace pixstat::inline dataset
