#include "core/formats/tables/split_column.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/conventions/split_columns.hpp"

namespace pixstat::inline formats {
namespace {

/// Without the nulls. None if a cell holds anything else. True is 1, and false is 0.
std::optional<std::vector<long double>> numbers_in_cells(const std::vector<std::string>& cells) {
  std::vector<long double> numbers;
  for (const std::string& cell : cells) {
    if (is_null_cell(cell)) continue;
    const auto number = number_in_cell(cell);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers.empty() ? std::nullopt : std::optional(std::move(numbers));
}

/// The likeliest first.
std::vector<size_t> columns_headed_as_splits(const std::vector<std::string>& headings,
                                             const std::vector<size_t>& tested) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < headings.size(); ++i) {
    if (split_heading_of(headings[i]) != SplitHeading::none && !split_of_flag_heading(headings[i]))
      columns.push_back(i);
  }
  std::ranges::stable_sort(columns, {}, [&](size_t column) {
    return std::pair(std::ranges::count(tested, column) == 0, split_heading_of(headings[column]));
  });
  return columns;
}

}  // namespace

SplitColumn::SplitColumn(const std::vector<std::string>& headings, const std::vector<size_t>& tested,
                         const FirstCells& first_cells) {
  // A sorted table may begin with rows that are in no split.
  std::vector<size_t> undecided;
  for (const size_t column : columns_headed_as_splits(headings, tested)) {
    const std::vector<std::string> cells = first_cells(column);
    is_shown_ = std::ranges::any_of(cells, [](const std::string& cell) { return split_of_cell(cell).has_value(); });
    if (is_shown_) {
      columns_ = {column};
      return;
    }
    if (undecided.empty() && !numbers_in_cells(cells)) undecided = {column};
  }
  find_flags(headings, first_cells);
  is_shown_ = !columns_.empty();
  if (!is_shown_) columns_ = undecided;
}

void SplitColumn::find_flags(const std::vector<std::string>& headings, const FirstCells& first_cells) {
  for (size_t i = 0; i < headings.size(); ++i) {
    const std::optional<Split> marked = split_of_flag_heading(headings[i]);
    const auto numbers = marked ? numbers_in_cells(first_cells(i)) : std::nullopt;
    if (!numbers || !std::ranges::all_of(*numbers, [](long double flag) { return flag == 0 || flag == 1; })) continue;
    columns_.push_back(i);
    marked_.push_back(*marked);
  }
}

std::optional<Split> SplitColumn::split_of(const CellOf& cell_of) const {
  if (marked_.empty()) return columns_.empty() ? std::nullopt : split_of_cell(cell_of(columns_[0]));
  bool has_null = false;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const auto flag = number_in_cell(cell_of(columns_[i]));
    if (flag == 1) return marked_[i];
    has_null = has_null || flag != 0;
  }
  for (const Split unmarked : {Split::train, Split::validation, Split::test}) {
    if (!has_null && std::ranges::count(marked_, unmarked) == 0) return unmarked;
  }
  return std::nullopt;
}

std::optional<Advice> fold_advice(const std::vector<std::string>& headings, const std::vector<size_t>& tested,
                                  const FirstCells& first_cells) {
  const auto divides = [&](size_t i) { return is_fold_heading(headings[i]) || is_split_code_heading(headings[i]); };
  if (std::ranges::any_of(tested, divides)) return std::nullopt;
  for (size_t i = 0; i < headings.size(); ++i) {
    auto numbers = divides(i) ? numbers_in_cells(first_cells(i)) : std::nullopt;
    if (!numbers) continue;
    std::erase_if(*numbers, [](long double number) { return !(number >= 0); });  // -1 is often "in no fold".
    const double first = numbers->empty() ? 0 : static_cast<double>(std::ranges::min(*numbers));
    if (is_fold_heading(headings[i]))
      return Advice{{{"where", fmt::format("{}!={}", headings[i], first)}},
                    fmt::format("if fold {} is held out", first)};
    return Advice{{{"where", fmt::format("{}={}", headings[i], first)}}, fmt::format("if {} is training", first)};
  }
  return std::nullopt;
}

}  // namespace pixstat::inline formats
