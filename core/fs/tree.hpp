#pragma once

#include <memory>

#include "core/fs/listing.hpp"
#include "pixstat/error.hpp"
#include "pixstat/source.hpp"

namespace pixstat::inline fs {

/// Files in folders: the disk, S3, the web, the Hub, or the members of an archive. All that reads a dataset goes
/// through one. Any thread may call it. Calls throw std::system_error, or Error, also for a place outside a server's
/// roots.
class Tree : public std::enable_shared_from_this<Tree> {
 public:
  virtual ~Tree() = default;

  /// Follows links, so `link` is one that leads nowhere.
  virtual FileType type_at(const Source& place) const = 0;
  /// Null if nothing is there. The tree must outlive the file.
  virtual std::unique_ptr<StoredFile> find(const Source& place) const = 0;
  /// The same for a file that should be there. If it is not, opening it fails.
  virtual std::unique_ptr<StoredFile> file(const Source& place) const;
  virtual Listing list(const Source& folder) const = 0;
  /// If not, a listing is a run that covers nothing, and files are found only by their names.
  virtual bool can_list() const { return true; }
  /// Why the user cannot have a place that is missing, or a folder that cannot be listed.
  virtual Error absence_of(const Source& place) const;
  /// As much of that as a person would wait for.
  virtual Listing list_start(const Source& folder) const { return list(folder); }

  /// The same files, for one thread that goes through this folder depth first with `list_run`.
  virtual std::shared_ptr<const Tree> for_walk(const Source& /*folder*/) const { return shared_from_this(); }
  /// The folder's entries, or with `is_next` the next run of them. S3 gives a large folder in several runs, and a
  /// folder within it may then come once in each.
  virtual Listing list_run(const Source& folder, bool /*is_next*/) const { return list(folder); }
  /// The same files, where listing a folder would not pay.
  virtual std::shared_ptr<const Tree> for_few_lookups() const { return shared_from_this(); }
  /// The files in this folder, for a reader that will look most of them up.
  virtual std::shared_ptr<const Tree> for_many_lookups(const Source& /*folder*/) const { return shared_from_this(); }
};

/// Whether it is a path from the top of the disk, or an address.
bool is_absolute(std::string_view path);
/// Whether it is that, or has "..". After a link, ".." leads anywhere.
bool may_leave_folder(std::string_view path);
/// Where `path` leads from `base`. An address is as a user writes it. Throws Error.
Source place_in(const Source& base, const std::string& path);
/// The folder that holds it.
Source folder_holding(const Source& file);

}  // namespace pixstat::inline fs
