#pragma once

#include <deque>

#include "core/conventions/project_files.hpp"
#include "core/dataset/archive_copies.hpp"
#include "core/dataset/shelf.hpp"
#include "core/dataset/waiting_headers.hpp"

namespace pixstat::inline dataset {

/// What the archives in one top-level container learn, which matters beyond them. Paths are the document's.
struct ArchiveFindings {
  std::set<std::string, std::less<>> folders_with_images;
  /// Sidecars that came after their images had gone to the workers. A second reading has them in time.
  std::map<std::string, FileMaker> late_sidecars;
  /// The folders that are known to be containers, and whether one became known after some of its files had gone.
  std::set<std::string, std::less<>> stores;
  bool has_late_store = false;
  KnownFiles files;
  bool can_be_read_again = false;
};

/// Makes the members of an archive, which go by once and in any order, count as a folder's files would. Most members
/// need no other, and become items at once. The rest wait on a shelf, and the walker goes through them: an image
/// together with its companions as soon as those are there, and links, Zarr stores and whatever is left at the end.
/// Calls throw BrokenContainer.
class ArchiveMembers final : public Feed {
 public:
  /// `outer` has this archive as a member, or is null. The last two must outlive it.
  ArchiveMembers(UnitId archive, const ArchiveMembers* outer, const Selection& selection, ArchiveFindings& findings)
      : archive_(std::move(archive)),
        selection_(selection),
        findings_(findings),
        copies_(archive_, outer != nullptr ? &outer->copies_ : nullptr, selection, findings.files) {}

  /// Returns true, and reads nothing, for a container that the caller is to read now.
  bool add(const std::string& name, const MemberFile& member);
  void add(const std::string& name, const MemberLink& link);
  /// Takes the next member only if nothing but its stem tells it from the last, an image that needed no other. The
  /// caller then makes its item.
  bool add_if_alike(std::string_view name);
  /// Takes a row of a table that names the member `name`.
  void add_row(Item row, const std::string& name);

  /// After the last member: whether some that have gone by are needed after all.
  bool misses_members();
  /// Takes each member again, if the archive can be read once more for those.
  void fetch(const std::string& name, const MemberFile& member);
  void finish();

  /// The items that are ready. Before `finish`, there may be more after the next member.
  std::optional<Item> next() override;

 private:
  struct AroundStem {
    /// With its last slash.
    std::string folder;
    std::string extension;
  };

  void note_name(std::string_view name);
  void watch_for_project(const std::string& name);
  bool waits_for_end(const std::string& name, const UnitId& id, const MemberFile& member);
  void note_folders_of(const std::string& name);
  bool add_data_file(const std::string& name, const MemberFile& member);
  bool add_container(const std::string& name, UnitId id, const MemberFile& member);
  void add_header(const std::string& name, const MemberFile& member);
  void add_sidecar(const std::string& name, const MemberFile& member);
  void add_image(const std::string& name, UnitId id, const MemberFile& member);
  void note_image(const std::string& name, const UnitId& id);

  void give(const std::string& name, const FileMaker& file);
  void release_image();
  void keep_as_last_data(const std::string& name, const MemberFile& member);
  /// Walks these members, which leave the shelf.
  void release(const std::vector<std::string>& names);
  std::unique_ptr<Feed> walk_shelf(const std::string& folder, const std::vector<std::string>& names);
  std::optional<Item> next_of(Feed& walker);

  bool has_passed(const std::string& name) const;
  const std::string& target_of(const std::string& link) const;
  void resolve_link(const std::string& name);
  void settle(const std::string& name);
  std::optional<Item> next_row();
  std::optional<Item> next_member();

  UnitId archive_;
  const Selection& selection_;
  ArchiveFindings& findings_;
  ArchiveCopies copies_;

  ArchiveTop top_;
  Shelf shelf_;
  /// The paths of those on the shelf that have had their items, and stay as companions.
  std::set<std::string> given_;
  /// The last member, if others that are like it need no closer look.
  std::optional<AroundStem> plain_;
  /// An image waits for the next member, since its sidecars usually follow it.
  std::string held_image_;
  FileMaker held_file_;
  /// The last member that is named like a data file, whose header may come next.
  std::string last_data_;
  WaitingHeaders headers_;
  /// The targets, by the links' names.
  std::map<std::string, std::string> links_;
  std::set<std::string> missed_;
  /// The Hub's folders of snapshots, which tell that the blobs beside them are copies.
  std::set<std::string> snapshots_;
  /// Each with the name of the member that it holds.
  std::deque<std::pair<Item, std::string>> rows_;
  std::optional<std::string> last_folder_;
  /// The hashes of all names, and of the folders from which something was counted or dropped. They are sorted at the
  /// end.
  std::vector<uint64_t> passed_;

  std::deque<Item> ready_;
  std::unique_ptr<Feed> last_walk_;
};

}  // namespace pixstat::inline dataset
