#include "core/formats/tables/table_entries.hpp"

#include <fmt/format.h>

#include "core/base/unit_facts.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/tables/image_mode.hpp"

namespace pixstat::inline formats {

TableEntries::~TableEntries() {
  for (const std::unique_ptr<TableFile>& table : idle_) {
    try {
      table->close();
    } catch (const std::exception&) {
      continue;  // Its helper has been ended, which frees the memory too.
    }
  }
}

/// The names pair each label with its image, as those of files would.
std::string TableEntries::name_of(const TablePart& part, const CellHeader& cell) const {
  const ChosenColumn& column = columns_[part.column];
  const TableColumn& own = described(column);
  std::string name = column.is_label || has_several_inputs() ? own.name + '/' : "";
  name += std::to_string(part.rows_before + cell.row);
  if (own.depth == 0) return name;
  const bool has_single_images =
      std::ranges::any_of(columns_, [&](const ChosenColumn& it) { return !it.is_label && described(it).depth == 0; });
  return has_single_images ? fmt::format("{}_{}_{}", name, find_marker(own.name).word, cell.index)
                           : fmt::format("{}_{}", name, cell.index);
}

Entry TableEntries::entry_for(const TablePart& part, const CellHeader& cell,
                              const std::shared_ptr<const UnitFacts>& facts) const {
  const ChosenColumn& column = columns_[part.column];
  const bool is_input = has_several_inputs() && !column.is_label;
  return {name_of(part, cell), Failed{}, part.piece, is_input ? in_column(facts, described(column).name) : facts};
}

void TableEntries::add_content(const TablePart& part, TableCell& cell, Entry& entry) const {
  const std::string& mode = columns_[part.column].mode;
  if (cell.header.content == CellHeader::Content::bytes) {
    entry.content = in_image_mode(image_unit(std::make_shared<MemorySource>(std::move(cell.bytes)), ""), mode);
  } else if (cell.header.size > 0) {
    entry.content = NamedFile{std::string(as_text(cell.bytes.bytes())), mode};
  } else {
    entry.content = Skipped{"null cell"};
  }
}

std::unique_ptr<TableFile> TableEntries::idle_table() {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) {
    lock.unlock();
    return std::make_unique<TableFile>(file_);
  }
  std::unique_ptr<TableFile> table = std::move(idle_.back());
  idle_.pop_back();
  return table;
}

std::vector<Entry> TableEntries::read(const TablePart& part) {
  std::unique_ptr<TableFile> table = idle_table();
  table->start(part.piece, columns_[part.column].index, /*is_sparse=*/false);
  const uint64_t rows = table->wanted_rows(part.piece);
  std::vector<Entry> entries;
  for (std::vector<TableCell> cells; !(cells = table->read(0, rows)).empty();) {
    for (TableCell& cell : cells) add_content(part, cell, entries.emplace_back(entry_for(part, cell.header, nullptr)));
  }
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(table));
  return entries;
}

}  // namespace pixstat::inline formats
