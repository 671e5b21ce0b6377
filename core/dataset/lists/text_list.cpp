#include "core/dataset/lists/text_list.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/dataset/lists/row_list.hpp"

namespace pixstat::inline dataset {
namespace {

/// Of long rows fewer are sampled, but enough for a title, a header and data.
constexpr size_t min_sampled_rows = 5;
constexpr size_t sampled_bytes = 100'000;

class TextList final : public RowList {
 public:
  TextList(ListFile list, const std::string& start, const ListContext& context)
      : RowList(std::move(list), start, context), reader_(file()) {}

 private:
  bool read_entry() override {
    if (!filter_) begin();
    const std::string row = ahead_.empty() ? reader_.next() : std::move(ahead_.front());
    if (!ahead_.empty()) ahead_.pop_front();
    row.empty() ? finish(*filter_) : visit(row);
    return !row.empty();
  }

  void begin() {
    for (size_t bytes = 0; ahead_.size() < (bytes < sampled_bytes ? sampled_rows : min_sampled_rows);) {
      std::string row = reader_.next();
      if (row.empty()) break;
      bytes += row.size();
      if (!ahead_.empty() || row.size() != 5 || !row.starts_with("sep=")) ahead_.push_back(std::move(row));  // Excel's.
    }
    choose_column(ahead_);
    filter_.emplace(text_columns(column()->headings), context().selection.reading);
    filter_->pass_on_other_names();
    filter_->find_splits([this](size_t index) {
      std::vector<std::string> cells;
      for (const std::string& row : ahead_) {
        if (!is_comment(row)) cells.push_back(csv_cell(column()->fields_in(row), index));
      }
      return cells;
    });
  }

  void visit(std::string_view row) {
    const std::string text(column()->text_in(row));
    if (is_comment(row)) return visit_comment(row, text);
    if (!takes(row)) return;
    if (!text.empty()) return add_text(text);
    add_problem(without_secrets(std::string(trimmed(row))) + " (a row)",
                fmt::format("it has no path in column {}", column()->index + 1));
  }

  bool takes(std::string_view row) {
    const CsvFields fields = filter_->reads_rows() ? column()->fields_in(row) : CsvFields();
    const CellOf cell_of = [&](size_t index) { return csv_cell(fields, index); };
    if (!filter_->takes(cell_of)) return false;
    describe_next(filter_->facts_of(cell_of));
    return true;
  }

  /// A name, an id or a value such as "#ff0000" may begin as a comment does.
  void visit_comment(std::string_view row, const std::string& text) {
    Match match = text.empty() ? Match() : column()->find(text, finder());
    if (!match || (column()->index > 0 && trimmed(row).starts_with("# ")) || !takes(row)) return;
    if (column()->index == 0) return add(std::move(match));
    add_problem(match.paths.front(),
                "its row begins with #; put that field in quotes, or for a comment add a space after the #");
  }

  RowReader reader_;
  std::deque<std::string> ahead_;
  std::optional<RowFilter> filter_;
};

}  // namespace

std::unique_ptr<Feed> read_text_list(ListFile file, const std::string& start, const ListContext& context) {
  return std::make_unique<TextList>(std::move(file), start, context);
}

}  // namespace pixstat::inline dataset
