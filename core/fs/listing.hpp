#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/fs/stored_file.hpp"

namespace pixstat::inline fs {

enum class FileType : uint8_t { missing, file, folder, link, other };

/// The entries of one folder in order, or a run of them. The names share one block of memory.
class Listing {
 public:
  /// A folder's name may end in a slash, which then counts for the order, as it does among S3's keys. Either no entry
  /// has a `maker`, or all files do and `sort` is not needed.
  void add(std::string_view name, FileType type, FileMaker maker = nullptr);
  void sort();

  size_t size() const { return starts_.size(); }
  std::string_view name(size_t index) const;
  FileType type(size_t index) const { return static_cast<FileType>(text_.bytes()[starts_[index] - 1]); }
  /// Null if the listing knows no more of the file than its name.
  std::unique_ptr<StoredFile> file(size_t index) const;
  /// The first entry whose name does not come before this one.
  size_t lower_bound(std::string_view name) const;
  std::optional<size_t> find(std::string_view name) const;
  /// Whether an entry of this name would be in this run.
  bool covers(std::string_view name) const;
  bool is_whole() const { return is_first && is_last; }

  /// Whether no entry of the folder comes before this run, and none after it.
  bool is_first = true;
  bool is_last = true;
  /// False where the folder's other entries may have any names.
  bool is_in_order = true;
  /// `Tree::list_run` has another run of this folder.
  bool has_more = false;
  /// The folder's device and inode, on disk.
  std::optional<std::pair<uint64_t, uint64_t>> identity;

 private:
  const char* at(size_t start) const { return &as_text(text_.bytes())[start]; }

  /// For each entry its type, its name and a NUL.
  Buffer text_;
  std::vector<size_t> starts_;
  std::vector<FileMaker> makers_;
};

}  // namespace pixstat::inline fs
