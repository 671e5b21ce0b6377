#include "core/dataset/lists/json_list.hpp"

#include <fmt/format.h>

#include "core/dataset/lists/row_list.hpp"
#include "core/formats/tables/json_rows.hpp"

namespace pixstat::inline dataset {
namespace {

class JsonList final : public RowList {
 public:
  JsonList(ListFile list, const std::string& start, const ListContext& context)
      : RowList(std::move(list), start, context), reader_(file()) {}

 private:
  using Row = std::vector<std::string>;

  bool read_entry() override {
    if (!filter_ && !begin()) return false;
    const std::optional<Row> row = visited_ < first_.size() ? std::move(first_[visited_]) : next_row();
    if (!row) {
      finish(*filter_);
      return false;
    }
    const CellOf cell_of = [&](size_t index) { return (*row)[index]; };
    if (filter_->takes(cell_of)) {
      describe_next(filter_->facts_of(cell_of));
      add_cell(cell_of(column()->index), visited_);
    }
    ++visited_;
    return true;
  }

  /// False if there are no rows.
  bool begin() {
    for (std::optional<Row> row; first_.size() < sampled_rows && (row = next_row());) first_.push_back(std::move(*row));
    if (first_.empty()) return false;
    for (Row& row : first_) row.resize(columns_.headings().size());
    choose_column(columns_.headings(), first_);
    filter_.emplace(text_columns(columns_.headings()), context().selection.reading);
    filter_->pass_on_other_names();
    filter_->find_splits([this](size_t index) {
      Row cells;
      for (const Row& row : first_) cells.push_back(row[index]);
      return cells;
    });
    return true;
  }

  std::optional<Row> next_row() {
    const std::string line = reader_.next();
    if (line.empty()) return std::nullopt;
    ++lines_;
    std::optional<Row> row = columns_.cells_of(line);
    if (!row) throw file().refusal(fmt::format("is not JSON Lines: its row {} is not a valid JSON object", lines_));
    return row;
  }

  RowReader reader_;
  JsonColumns columns_;
  std::vector<Row> first_;
  std::optional<RowFilter> filter_;
  uint64_t lines_ = 0;
  uint64_t visited_ = 0;
};

}  // namespace

std::unique_ptr<Feed> read_json_list(ListFile file, const std::string& start, const ListContext& context) {
  return std::make_unique<JsonList>(std::move(file), start, context);
}

}  // namespace pixstat::inline dataset
