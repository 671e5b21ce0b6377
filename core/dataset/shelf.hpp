#pragma once

#include <map>

#include "core/formats/reader.hpp"
#include "core/fs/file_index.hpp"

namespace pixstat::inline dataset {

/// The members of an archive that wait for others, by their names in it.
class Shelf {
 public:
  /// A member's bytes for a worker: its place in the archive where that can be read by range, and otherwise a copy in
  /// memory. Unless it `is_whole`, only the start is kept of one that is no image. Throws BrokenContainer.
  static FileMaker take(const MemberFile& member, bool is_whole);

  /// The same for a long wait. Past a budget for memory, the copy goes into a temporary file.
  void keep(const std::string& name, const MemberFile& member);
  /// Throws BrokenContainer past the limit.
  void put(const std::string& name, FileMaker file, uint64_t held_bytes = 0);
  /// Null if it is not here.
  FileMaker find(const std::string& name) const;
  void erase(const std::string& name);
  std::vector<std::string> names() const;

 private:
  struct Kept {
    FileMaker file;
    uint64_t held_bytes;
  };

  std::map<std::string, Kept> files_;
  uint64_t held_bytes_ = 0;
  std::optional<File> spool_;
  SharedBytes spooled_;
  uint64_t spooled_bytes_ = 0;
};

/// Of a file whose opening throws this.
FileMaker failing_file(const BadImage& error);

}  // namespace pixstat::inline dataset
