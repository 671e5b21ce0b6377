// A helper process takes the cells out of a table, and they are decoded here like any image files.
#include "core/formats/tables/table.hpp"

#include <fmt/format.h>

#include <deque>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/tables/image_mode.hpp"
#include "core/formats/tables/table_columns.hpp"

namespace pixstat::inline formats {
namespace {

BrokenContainer broken_table(const BadImage& error) {
  return BrokenContainer{fmt::format("cannot be read: {}", printable(trimmed(error.what())))};
}

/// Lists a piece at a time, and of that a column at a time.
class TableReader final : public Reader {
 public:
  TableReader(std::unique_ptr<TableFile> table, std::vector<ChosenColumn> columns)
      : table_(std::move(table)), columns_(std::move(columns)) {}

  void narrow(const Demand& demand) override try {
    demand_ = demand;
    // Only its path tells whether a row is an image, or names a file that the scan finds anyway.
    const auto names_files = [&](const ChosenColumn& column) { return begins_with_path(*table_, column.index); };
    if (demand.decodes && std::ranges::any_of(columns_, names_files)) demand_.decodes = nullptr;
  } catch (const BadImage& error) {
    throw broken_table(error);
  }

  std::optional<Entry> next() override try {
    while (ready_.empty() && piece_ < piece_rows().size()) {
      if (!demand_.lists(piece_) || !list_more()) go_to_next_column();
    }
    if (ready_.empty()) {
      table_->close();
      return std::nullopt;
    }
    Entry entry = std::move(ready_.front());
    ready_.pop_front();
    return entry;
  } catch (const BadImage& error) {
    throw broken_table(error);
  }

 private:
  const std::vector<uint64_t>& piece_rows() const { return table_->description().piece_rows; }
  const TableColumn& described(const ChosenColumn& column) const { return table_->description().columns[column.index]; }
  const ChosenColumn& column() const { return columns_[column_]; }

  void go_to_next_column() {
    row_ = 0;
    column_ = (column_ + 1) % columns_.size();
    if (column_ == 0) rows_before_ += piece_rows()[piece_++];
  }

  /// False at the end of the piece. A sample asks for one row at a time, unless a row may hold any number of images.
  bool list_more() {
    const uint64_t rows = piece_rows()[piece_];
    if (row_ == rows) return false;
    const bool is_sampled = demand_.decodes && described(column()).depth == 0;
    if (!std::exchange(is_reading_, true) && row_ == 0) table_->start(piece_, column().index, is_sampled);
    const uint64_t end_row = is_sampled ? row_ + 1 : rows;

    std::vector<TableCell> cells;
    if (std::string name = name_of({row_}); is_sampled && !demand_.decodes(name)) {
      ready_.push_back({std::move(name), Failed{}, piece_});
    } else {
      cells = table_->read(row_, end_row);
    }
    for (TableCell& cell : cells) add(cell);
    if (is_sampled || cells.empty()) {
      row_ = end_row;
      is_reading_ = false;
    }
    return true;
  }

  /// The names pair each label with its image, as those of files would.
  std::string name_of(const CellHeader& cell) const {
    const TableColumn& own = described(column());
    std::string name = column().is_label ? own.name + '/' : "";
    name += std::to_string(rows_before_ + cell.row);
    if (own.depth == 0) return name;
    const bool has_single_images =
        std::ranges::any_of(columns_, [&](const ChosenColumn& it) { return !it.is_label && described(it).depth == 0; });
    return has_single_images ? fmt::format("{}_{}_{}", name, find_marker(own.name).word, cell.index)
                             : fmt::format("{}_{}", name, cell.index);
  }

  void add(TableCell& cell) {
    Entry entry{.name = name_of(cell.header), .piece = piece_};
    if (cell.header.content == CellHeader::Content::bytes) {
      entry.content =
          in_image_mode(image_unit(std::make_shared<MemorySource>(std::move(cell.bytes)), ""), column().mode);
    } else if (cell.header.size > 0) {
      entry.content = NamedFile{std::string(as_text(cell.bytes.bytes())), column().mode};
    } else {
      entry.content = Skipped{"null cell"};
    }
    ready_.push_back(std::move(entry));
  }

  std::unique_ptr<TableFile> table_;
  std::vector<ChosenColumn> columns_;
  Demand demand_{[](uint64_t /*piece*/) { return true; }};
  uint64_t piece_ = 0;
  uint64_t rows_before_ = 0;
  size_t column_ = 0;
  /// The first of the rows that are being read, or else the next to read.
  uint64_t row_ = 0;
  bool is_reading_ = false;
  std::deque<Entry> ready_;
};

}  // namespace

bool is_table_name(std::string_view path) {
  return has_extension(path, parquet_extensions) || has_extension(path, arrow_extensions);
}

bool can_read_tables() {
  return !find_helper(arrow_helper).empty();
}

std::unique_ptr<Reader> open_table(SharedBytes file, const ReadOptions& options) try {
  if (!can_read_tables()) {
    return only(
        {"",
         Failed{ProblemKind::unsupported,
                fmt::format(
                    "Parquet and Arrow need a helper program; {}, or for Parquet the wheel's extra pixstat[parquet]",
                    install_advice(arrow_helper))}});
  }
  auto table = std::make_unique<TableFile>(std::move(file));
  auto choice = choose_columns(*table, options);
  if (auto* const columns = std::get_if<std::vector<ChosenColumn>>(&choice))
    return std::make_unique<TableReader>(std::move(table), std::move(*columns));
  table->close();
  return only({"", std::get<Unread>(std::move(choice))});
} catch (const BadImage& error) {
  if (error.kind() != ProblemKind::unsupported) throw broken_table(error);
  return only({"", Failed{error.kind(), error.what()}});
}

std::string arrow_id() {
  return helper_id(arrow_helper, {});
}

}  // namespace pixstat::inline formats
