#pragma once

#include <map>

#include "core/dataset/lists/folder_index.hpp"
#include "core/dataset/permit.hpp"

namespace pixstat::inline dataset {

/// What a name in a list stands for. Paths start at the finder's base, or are absolute.
struct Match {
  /// Empty if nothing was found. Several if the name fits several files.
  std::vector<std::string> paths;
  bool is_folder = false;

  explicit operator bool() const { return !paths.empty(); }
};

/// Finds the files that a list's names stand for, and looks at nothing outside the roots.
class Finder {
 public:
  /// Relative names are tried in each of `starts`, which are folders in `base`; "" is `base` itself.
  Finder(Source base, const std::vector<std::string>& starts, const Storage& storage);

  const Source& base() const { return base_; }
  FileType type_of(const std::string& path) const { return storage_.type_at(place_in(base_, path)); }

  /// For a source that is a container: its name, whatever that is.
  void add_container(const std::string& name) { containers_[name] = true; }
  /// For a source that is a stream, in which nothing can be looked up: whatever may be a path is found.
  void make_blind() { is_blind_ = true; }
  bool is_blind() const { return is_blind_; }
  /// Nothing that it forbids is looked at. An address is found all the same, so that the list's reader can refuse it.
  void keep_to(Permit permit) { permit_ = std::move(permit); }
  const Permit& permit() const { return permit_; }
  /// False on the web, where there are no ids, and each look is a request.
  bool can_list() const { return can_list_; }
  /// In a folder or a container. False if that changes nothing.
  bool start_also_in(const std::string& start);
  /// For a list whose names are not found: also tries its own folder, and the folders such as "images" or "train" in
  /// that and in the base. A name that several of them have is then ambiguous. False if there are none.
  bool widen(const std::string& own_folder, std::string_view list_name);
  /// Whether it is a file, or a folder that is read as one.
  bool is_container(const std::string& path) const;
  /// The start of the path that is an archive or another container, if the path leads into one. Otherwise empty.
  std::string container_in(const std::string& path);
  /// Whether the name can mean only the file of that very path, so that there is no need to look.
  bool is_plain(const std::string& name) const;
  Match by_name(const std::string& name);
  /// `id` is a path without its ending.
  Match by_id(const std::string& id);

  /// For a name that was not found: the path that it most likely means.
  std::string likely_path(const std::string& name) const;
  /// For such a path: the cause, if there is more to say than that the file is not there.
  std::string why_missing(const std::string& path);

 private:
  std::vector<std::string> paths_for(const std::string& name) const;
  /// Whether it is an address that is taken for a file without a look.
  bool is_taken_as_is(const std::string& name) const;
  Match at_path(const std::string& path);
  void add_image_folders(const std::string& folder, std::string_view list_name, int depth);
  std::vector<std::string> spellings_of(const std::string& path);
  /// Valid until the next call. Null if it is not a folder.
  const FolderIndex* index_of(const std::string& folder);

  Source base_;
  const Storage& storage_;
  Permit permit_;
  bool can_list_;
  std::vector<std::string> starts_;
  /// The base's whole paths, in lower case.
  std::vector<std::string> base_paths_;
  std::map<std::string, std::optional<FolderIndex>> indexes_;
  size_t indexed_names_ = 0;
  /// Of the starts of paths that were looked at: whether they are containers.
  std::map<std::string, bool> containers_;
  bool is_blind_ = false;
  bool is_wide_ = false;
};

}  // namespace pixstat::inline dataset
