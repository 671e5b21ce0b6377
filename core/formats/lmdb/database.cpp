// LMDB 0.9's file, as 64-bit little-endian machines write it: two meta pages, and B+ trees. mdb.c has the layout.
#include "core/formats/lmdb/database.hpp"

#include <fmt/format.h>

#include "core/fs/random_access.hpp"

namespace pixstat::inline formats {
namespace {

// MDB_page.
constexpr size_t page_flags_at = 10;
constexpr size_t page_lower_at = 12;
constexpr size_t page_header_bytes = 16;
constexpr uint16_t branch_page = 1;
constexpr uint16_t leaf_page = 2;
constexpr uint16_t overflow_page = 4;
constexpr uint16_t page_kinds = 0x6F;
// MDB_meta, from the start of its page.
constexpr size_t version_at = 20;
constexpr size_t free_tree_at = 40;
constexpr size_t main_tree_at = 88;
constexpr size_t last_page_at = 136;
constexpr size_t commit_at = 144;
constexpr size_t meta_bytes = 152;
// MDB_db.
constexpr size_t tree_flags_at = 4;
constexpr size_t tree_records_at = 32;
constexpr size_t tree_root_at = 40;
constexpr uint16_t tree_has_duplicates = 4;
// MDB_node.
constexpr size_t node_flags_at = 4;
constexpr size_t node_key_size_at = 6;
constexpr size_t node_header_bytes = 8;
constexpr uint16_t node_overflows = 1;
constexpr uint16_t node_is_tree = 2;
constexpr uint16_t node_has_duplicates = 4;
/// LMDB's own cursors have 32, for the main tree and again for a named one.
constexpr size_t max_tree_levels = 64;

BrokenContainer damaged_lmdb() {
  return BrokenContainer{"is a damaged LMDB database"};
}

BrokenContainer cut_lmdb() {
  return BrokenContainer{"is cut short: it has fewer pages than its header says"};
}

Bytes part_of(Bytes bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw damaged_lmdb();
  return bytes.subspan(offset, size);
}

template <class T>
T field_at(Bytes bytes, uint64_t offset) {
  return load_little_endian<T>(part_of(bytes, offset, sizeof(T)).data());
}

uint16_t kind_of_page(Bytes page) {
  return field_at<uint16_t>(page, page_flags_at) & page_kinds;
}

}  // namespace

bool begins_as_lmdb(Bytes head) {
  return has_at(head, page_header_bytes, "\xDE\xC0\xEF\xBE");
}

LmdbCursor::LmdbCursor(Stream& stream) {
  Bytes meta = stream.peek(meta_bytes);
  if (meta.size() < meta_bytes) throw cut_lmdb();
  if (const auto version = field_at<uint32_t>(meta, version_at); version != 1)
    throw BrokenContainer(fmt::format("has version {} of LMDB's format, and only version 1 is supported", version));
  page_bytes_ = field_at<uint32_t>(meta, free_tree_at);
  if (!std::has_single_bit(page_bytes_) || page_bytes_ < 256 || page_bytes_ > 65'536) throw damaged_lmdb();

  const Buffer metas(stream.peek(2 * page_bytes_));
  if (metas.size() < 2 * page_bytes_) throw cut_lmdb();
  meta = metas.bytes();
  const Bytes other = meta.subspan(page_bytes_);
  if (!begins_as_lmdb(other)) throw damaged_lmdb();
  if (field_at<uint64_t>(other, commit_at) > field_at<uint64_t>(meta, commit_at)) meta = other;
  if (field_at<uint64_t>(meta, last_page_at) >= UINT64_MAX / page_bytes_) throw damaged_lmdb();
  pages_ = field_at<uint64_t>(meta, last_page_at) + 1;

  // Pages lie in no order, and a request for each would take far longer than a copy.
  file_ = stream.whole_file();
  if (!file_ || !file_->seeks_quickly()) file_ = spool(stream, pages_ * page_bytes_);
  if (file_->size() < pages_ * page_bytes_) require_only_free_pages_missing(meta.subspan(free_tree_at));
  enter_tree(meta.subspan(main_tree_at), "");
}

/// Pages that were freed by the commit that made them are never written, also at the file's end.
void LmdbCursor::require_only_free_pages_missing(Bytes free_tree) {
  const uint64_t present = file_->size() / page_bytes_;
  uint64_t free_beyond = 0;
  enter_tree(free_tree, "");
  while (const std::optional<LmdbRecord> record = next()) {
    const Bytes list = record->value ? record->value->bytes() : Bytes();
    for (auto i = field_at<uint64_t>(list, 0); i > 0; --i)
      free_beyond += field_at<uint64_t>(list, std::min<uint64_t>(i, list.size()) * 8) >= present ? 1U : 0U;
  }
  if (present + free_beyond < pages_) throw cut_lmdb();
}

std::optional<LmdbRecord> LmdbCursor::next() {
  while (!levels_.empty()) {
    Level& level = levels_.back();
    const Bytes page = level.page.bytes();
    const size_t pointer_at = page_header_bytes + 2 * level.next_node++;
    if (pointer_at >= field_at<uint16_t>(page, page_lower_at)) {
      levels_.pop_back();
      continue;
    }
    const size_t node_at = field_at<uint16_t>(page, pointer_at);
    const Bytes node = part_of(page, node_at, page.size() - node_at);
    const std::string database = level.database;
    if (kind_of_page(page) == branch_page) {
      enter_page(field_at<uint64_t>(node, 0) & 0xFFFF'FFFF'FFFF, database);
    } else if (auto record = visit_leaf_node(node, database)) {
      return record;
    }
  }
  if (records_to_come_ != 0 && !has_duplicates_)
    throw BrokenContainer("is damaged: its number of records differs from what its header says");
  return std::nullopt;
}

void LmdbCursor::enter_tree(Bytes tree, const std::string& database) {
  records_to_come_ += field_at<uint64_t>(tree, tree_records_at);
  has_duplicates_ = has_duplicates_ || (field_at<uint16_t>(tree, tree_flags_at) & tree_has_duplicates) != 0;
  if (const auto root = field_at<uint64_t>(tree, tree_root_at); root != UINT64_MAX) enter_page(root, database);
}

void LmdbCursor::enter_page(uint64_t number, const std::string& database) {
  Buffer page = read_page(number, page_bytes_);
  const uint16_t kind = kind_of_page(page.bytes());
  if ((kind != branch_page && kind != leaf_page) || levels_.size() == max_tree_levels) throw damaged_lmdb();
  levels_.push_back({std::move(page), 0, database});
}

std::optional<LmdbRecord> LmdbCursor::visit_leaf_node(Bytes node, const std::string& database) {
  --records_to_come_;
  const auto size = field_at<uint32_t>(node, 0);
  const auto flags = field_at<uint16_t>(node, node_flags_at);
  const Bytes key = part_of(node, node_header_bytes, field_at<uint16_t>(node, node_key_size_at));
  const Bytes data = node.subspan(node_header_bytes + key.size());
  LmdbRecord record{database, std::string(as_text(key))};
  if ((flags & node_has_duplicates) != 0) return record;
  if ((flags & node_is_tree) != 0) {
    enter_tree(data, record.key);
    return std::nullopt;
  }
  if ((flags & node_overflows) == 0) {
    record.value.emplace(part_of(data, 0, size));
    return record;
  }
  const auto first = field_at<uint64_t>(data, 0);
  if (kind_of_page(read_page(first, page_header_bytes).bytes()) != overflow_page) throw damaged_lmdb();
  pages_read_ += size / page_bytes_;
  record.value = read(first * page_bytes_ + page_header_bytes, size);
  return record;
}

Buffer LmdbCursor::read_page(uint64_t number, uint64_t size) {
  if (number >= pages_) throw damaged_lmdb();
  Buffer page = read(number * page_bytes_, size);
  if (field_at<uint64_t>(page.bytes(), 0) != number || ++pages_read_ > file_->size() / page_bytes_)
    throw damaged_lmdb();
  return page;
}

Buffer LmdbCursor::read(uint64_t offset, uint64_t size) const {
  if (offset > file_->size() || size > file_->size() - offset) throw cut_lmdb();
  Buffer bytes(size);
  if (file_->read_at(offset, bytes.writable()) < size) throw cut_lmdb();
  return bytes;
}

}  // namespace pixstat::inline formats
