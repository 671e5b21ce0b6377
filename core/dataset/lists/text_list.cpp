#include "core/dataset/lists/text_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/dataset/lists/path_column.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {
namespace {

/// The path column is chosen from this many rows, or from fewer if they are long.
constexpr size_t sampled_rows = 100;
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
    std::string row;
    if (ahead_.empty()) {
      row = reader_.next();
    } else {
      row = std::move(ahead_.front());
      ahead_.pop_front();
    }
    if (!row.empty()) visit(row);
    return !row.empty();
  }

  void begin() {
    for (size_t bytes = 0; ahead_.size() < sampled_rows && (bytes < sampled_bytes || ahead_.size() < 4);) {
      std::string row = reader_.next();
      if (row.empty()) break;
      bytes += row.size();
      if (!ahead_.empty() || row.size() != 5 || !row.starts_with("sep=")) ahead_.push_back(std::move(row));  // Excel's.
    }
    column_ = choose_path_column(ahead_, finder());
    drop_header();
  }

  void visit(std::string_view row) {
    if (is_comment(row)) return visit_comment(trimmed(row));
    const std::string_view text = column_->text_in(row);
    if (text.empty()) {
      add_problem(std::string(trimmed(row)) + " (a row)",
                  fmt::format("it has no path in column {}", column_->index + 1));
    } else if (const std::string whole(text); is_plain(whole)) {
      add_file(whole);
    } else if (Match match = find(text)) {
      add(std::move(match));
    } else {
      add_missing(missing_name(text));
    }
  }

  /// A name, an id or a value such as "#ff0000" may begin as a comment does.
  void visit_comment(std::string_view row) {
    if (Match match = find_name_in(row, finder())) return add(std::move(match));
    if (column_->index == 0) {
      if (Match match = column_->holds_ids ? find_id_in(row, finder()) : Match()) add(std::move(match));
    } else if (!row.starts_with("# ") && fields_of(row, column_->separator).size() == column_->row_length) {
      if (const Match match = find(column_->text_in(row))) {
        add_problem(match.paths.front(),
                    "its row begins with #; put that field in quotes, or for a comment add a space after the #");
      }
    }
  }

  bool is_plain(const std::string& text) {
    return text.find_first_of(label_separators) == std::string::npos &&
           text.find_first_of("\"\\") == std::string::npos && is_image_name(text) && column_->is_found &&
           finder().is_plain(text);
  }

  Match find(std::string_view text) {
    if (text.empty()) return {};
    if (Match match = (column_->holds_ids ? find_id_in : find_name_in)(text, finder())) return match;
    return (column_->holds_ids ? find_name_in : find_id_in)(text, finder());
  }

  std::string missing_name(std::string_view text) const {
    const std::vector<std::string> names = readings_of(text);
    const auto name = std::find_if(names.rbegin(), names.rend(), is_data_name);
    if (name != names.rend() && !column_->holds_ids) return *name;
    return first_field(text, column_separators);
  }

  /// Drops the header, and the title that a spreadsheet may have above it.
  void drop_header() {
    const auto first = std::ranges::find_if_not(ahead_, is_comment);
    auto end = first;
    for (auto row = first; row != ahead_.end(); ++row) {
      if (is_comment(*row)) continue;
      if (row == first && is_lone_header(unquoted(*row), std::next(row))) {
        end = std::next(row);
        break;
      }
      const std::string_view text = column_->text_in(*row);
      if (find(text) || std::ranges::any_of(readings_of(text), is_data_name)) break;
      if (is_header(*row, text, row == first)) end = std::next(row);
      if (end == std::next(row) && rank_of_heading(first_field(text, column_separators)) > 0) break;
    }
    ahead_.erase(first, end);
  }

  /// For a row that names no file. `text` begins at its path column.
  bool is_header(std::string_view row, std::string_view text, bool is_first) const {
    const bool is_table = row.find_first_of(column_separators) != std::string_view::npos;
    const std::string heading = first_field(text, is_table ? column_separators : " ");
    if (rank_of_heading(heading) > 0) return is_table || (rank_of_heading(row) > 0 && heading != unquoted(row));
    if (!is_first || !is_table || heading.empty()) return false;
    return column_->holds_ids ? row.find_first_of("0123456789") == std::string_view::npos
                              : heading.find_first_of("./") == std::string::npos;
  }

  /// The name of a table's only column may be a folder's too, as "images" is.
  bool is_lone_header(const std::string& word, const std::deque<std::string>::iterator& next_row) {
    if (!has_extension(file_.label(), ".csv .tsv") || word.find_first_of("./\\\t,;|") != std::string::npos)
      return false;
    const Match own = find(word);
    if ((own && !own.is_folder) || next_row == ahead_.end()) return false;
    const std::string next = normal_path(with_slashes(unquoted(*next_row)));
    const Match below = find(next);
    if (below.is_folder) return false;
    if (extension_of(next).empty() || column_->holds_ids) return rank_of_heading(word) > 0;
    if (!own || is_within(path_within(next), word)) return true;
    throw file_.refusal(
        fmt::format("begins with {0}, which may be a header or a folder; remove the one, or write {0}/ for the other",
                    printable(word)));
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
