#pragma once

#include "core/dataset/reach.hpp"

namespace pixstat::inline dataset {

/// Files of one size may differ, as raw images of one shape do. So this much of their ends is compared too.
inline constexpr size_t compared_bytes = 4096;

Skipped skipped_copy();
/// Up to `compared_bytes`.
Buffer bytes_at(const ByteSource& file, uint64_t offset);
/// The same, of what a compressed file holds. Empty if it is not one.
Buffer unpacked_start(SharedBytes file);

/// Whether this compressed file has an unpacked size that passes `is_size`. For gzip, that is first asked about the
/// lowest 32 bits, which the file states.
bool unpacks_to(StoredFile& file, const std::function<bool(uint64_t)>& is_size, const StoredFile::OnRead& on_read);

/// The files that lie beside a packed one and that the scan reads too, among which its unpacked copies would be. Paths
/// start at its folder. A file that cannot be read is no copy.
class Neighbours {
 public:
  /// Null if the scan reads nothing beside the item, which must outlive the result.
  static std::unique_ptr<Neighbours> of(const Item& packed);
  explicit Neighbours(const Item& packed);

  /// Whether the scan reads a file of this path, or of that without its compression's ending.
  bool may_have_copy(const std::string& path);
  /// False only if no file lies in the same folder as this one would.
  bool has_folder_of(const std::string& path);
  /// Whether that is a copy of this file with its companions, or of this store.
  bool has_copy(const std::string& path, const Item& member);
  /// The same for a member that is yet to be read.
  bool has_copy(const std::string& path, uint64_t size, Stream& member);
  /// Whether this compressed file lies there unpacked.
  bool has_plain_copy(const std::string& path, StoredFile& compressed);

  /// What the answers have depended on, for the cache.
  struct Basis {
    /// Short hashes of the paths that were missing, in order, and the folders below the top that lacked them.
    std::vector<uint32_t> missed;
    std::set<std::string> folders;
    /// The state of each path that was there.
    std::map<std::string, std::string> found;

    static auto fields(auto& self) { return std::tie(self.missed, self.folders, self.found); }
  };

  /// Comes before the questions.
  void keep_basis() { basis_.emplace(); }
  /// None if it was not kept, or a change could go unnoticed.
  std::optional<Basis> take_basis();
  bool is_unchanged(const Basis& basis);

 private:
  bool is_walked() const { return folder_.listing.has_value(); }
  /// Whether the scan may read something of this name in the folder, or below it.
  bool has(std::string_view name) const;
  bool any_name(const std::function<bool(std::string_view name)>& test) const;
  bool has_first_name(std::string_view name);
  bool has_folder(const std::string& path);
  void note_missing(std::string_view path);
  bool is_there(const std::string& path) const;
  bool exists(const std::string& path);
  bool is_read(const std::string& path) const;
  bool reads(const std::string& path);
  /// Empty if a change could go unnoticed.
  std::string state_of(const std::string& path) const;
  /// Null if there is no such file.
  SharedBytes open(const std::string& path);
  bool has_same_file(const std::string& path, StoredFile& file);
  bool has_same_files(const std::string& path, const Folder& store, const std::string& folder);
  StoredFile::OnRead poll() const;

  const Reach& reach_;
  const Folder& folder_;
  UnitId folder_id_;
  std::shared_ptr<const Tree> tree_;
  /// Empty unless there are several sources.
  std::string real_folder_;

  std::optional<Basis> basis_;
  std::map<std::string, bool> has_folder_;
  /// It must outlive the bytes that `open` gave.
  std::unique_ptr<StoredFile> open_file_;
  /// A member is looked for in two places, and most follow another from the same folder.
  std::array<std::pair<std::string, bool>, 2> recent_;
};

}  // namespace pixstat::inline dataset
