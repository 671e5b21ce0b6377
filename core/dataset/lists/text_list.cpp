#include "core/dataset/lists/text_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/dataset/lists/path_column.hpp"
#include "core/dataset/lists/spelling.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {
namespace {

/// The path column is chosen from this many rows. Long rows are fewer, but enough for a title, a header and data.
constexpr size_t sampled_rows = 100;
constexpr size_t min_sampled_rows = 5;
constexpr size_t sampled_bytes = 100'000;

class TextList final : public ListedFeed {
 public:
  TextList(ListFile file, const std::string& start, const ListContext& context)
      : ListedFeed(context, {start, "", "JPEGImages", "JpegImages", "jpegimages", "JPEGIMAGES"}),
        file_(std::move(file)),
        reader_(file_) {}

 private:
  bool read_entry() override {
    if (!column_) begin();
    const std::string row = ahead_.empty() ? reader_.next() : std::move(ahead_.front());
    if (!ahead_.empty()) ahead_.pop_front();
    if (!row.empty()) visit(row);
    return !row.empty();
  }

  void begin() {
    for (size_t bytes = 0; ahead_.size() < (bytes < sampled_bytes ? sampled_rows : min_sampled_rows);) {
      std::string row = reader_.next();
      if (row.empty()) break;
      bytes += row.size();
      if (!ahead_.empty() || row.size() != 5 || !row.starts_with("sep=")) ahead_.push_back(std::move(row));  // Excel's.
    }
    column_ = choose_path_column(ahead_, context().column, file_, finder());
  }

  void visit(std::string_view row) {
    const std::string text(column_->text_in(row));
    if (is_comment(row)) {
      visit_comment(trimmed(row), text);
    } else if (text.empty()) {
      add_problem(std::string(trimmed(row)) + " (a row)",
                  fmt::format("it has no path in column {}", column_->index + 1));
    } else if (is_plain(text)) {
      add_file(text);
    } else if (Match match = column_->find(text, finder())) {
      add(std::move(match));
    } else {
      const std::string name = missing_name(text);
      if (!is_utf8(name)) throw file_.not_utf8(name);
      add_missing(name);
    }
  }

  /// A name, an id or a value such as "#ff0000" may begin as a comment does.
  void visit_comment(std::string_view row, const std::string& text) {
    Match match = text.empty() ? Match() : column_->find(text, finder());
    if (match && column_->index == 0) {
      add(std::move(match));
    } else if (match && !row.starts_with("# ")) {
      add_problem(match.paths.front(),
                  "its row begins with #; put that field in quotes, or for a comment add a space after the #");
    }
  }

  bool is_plain(const std::string& text) {
    return text.find_first_of(label_separators) == std::string::npos &&
           text.find_first_of("\"\\") == std::string::npos && is_image_name(text) && column_->is_found &&
           finder().is_plain(text);
  }

  std::string missing_name(std::string_view text) const {
    const std::vector<std::string> names = readings_of(text);
    const auto name = std::find_if(names.rbegin(), names.rend(), is_data_name);
    return name != names.rend() && !column_->holds_ids ? *name : first_field(text);
  }

  ListFile file_;
  RowReader reader_;
  std::deque<std::string> ahead_;
  std::optional<PathColumn> column_;
};

}  // namespace

std::unique_ptr<Feed> read_text_list(ListFile file, const std::string& start, const ListContext& context) {
  return std::make_unique<TextList>(std::move(file), start, context);
}

}  // namespace pixstat::inline dataset
