#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/fs/byte_source.hpp"
#include "core/fs/stream.hpp"

namespace pixstat::inline formats {

bool begins_as_lmdb(Bytes head);

struct LmdbRecord {
  /// The named database that holds it, or empty.
  std::string database;
  std::string key;
  /// None if the key has several values.
  std::optional<Buffer> value;
};

/// Walks the records of an LMDB file's last commit, in the order of their keys. It checks every page that it reads,
/// which liblmdb does not. Calls throw BrokenContainer.
class LmdbCursor {
 public:
  /// The stream must only have been peeked at.
  explicit LmdbCursor(Stream& stream);

  std::optional<LmdbRecord> next();

 private:
  struct Level {
    Buffer page;
    size_t next_node = 0;
    std::string database;
  };

  void require_only_free_pages_missing(Bytes free_tree);
  void enter_tree(Bytes tree, const std::string& database);
  void enter_page(uint64_t number, const std::string& database);
  std::optional<LmdbRecord> visit_leaf_node(Bytes node, const std::string& database);
  Buffer read_page(uint64_t number, uint64_t size);
  Buffer read(uint64_t offset, uint64_t size) const;

  SharedBytes file_;
  uint64_t page_bytes_ = 0;
  uint64_t pages_ = 0;
  /// No page belongs to two places, so a walk that reads more than there are has met a loop.
  uint64_t pages_read_ = 0;
  /// What the headers of the trees promise, less what has been seen.
  uint64_t records_to_come_ = 0;
  bool has_duplicates_ = false;
  std::vector<Level> levels_;
};

}  // namespace pixstat::inline formats
