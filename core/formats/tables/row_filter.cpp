#include "core/formats/tables/row_filter.hpp"

#include <fmt/ranges.h>

#include "core/base/address.hpp"
#include "core/base/advice.hpp"
#include "core/base/fingerprint.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t shown_cell_values = 8;
constexpr size_t shown_cell_bytes = 40;
constexpr size_t shown_headings = 60;

/// The condition as the column's cells can answer it.
Condition condition_for(const RowColumn& column, Condition condition) {
  if (column.kind == CellKind::other) {
    throw Error(Failure::data,
                printable(fmt::format("the option 'where' compares text, numbers and times, and the column {} "
                                      "holds none of those, or several in a row",
                                      column.name)),
                {without_option("where")});
  }
  if (!column.class_names.empty()) condition.number_classes(column.class_names);
  if (column.kind == CellKind::number) condition.require_numbers();
  if (column.kind == CellKind::time) condition.holds_for_time({});
  return condition;
}

/// An address loses its password and its query. A hash takes the query's place, since it may be all that tells two
/// values apart, as in watch?v=ID, and since every shard must arrive at the same name.
std::string cell_without_secrets(const std::string& cell) {
  const std::string safe = is_web(cell) ? shown_address(cell) : without_secrets(cell);
  const size_t query = safe == cell ? std::string::npos : cell.find_first_of("?#");
  return query == std::string::npos ? safe : fmt::format("{}~{:012x}", safe, hash_of_path(cell.substr(query)) >> 16);
}

}  // namespace

std::vector<RowColumn> text_columns(const std::vector<std::string>& headings) {
  std::vector<RowColumn> columns;
  columns.reserve(headings.size());
  for (const std::string& heading : headings)
    columns.push_back({heading.empty() ? std::to_string(columns.size() + 1) : heading});
  return columns;
}

RowFilter::RowFilter(std::vector<RowColumn> columns, const ReadOptions& options) : columns_(std::move(columns)) {
  for (const std::string& text : options.where) {
    const Condition condition(text);
    const std::optional<size_t> column = column_named(condition.name());
    if (!column) {
      unknown_names_.push_back(condition.name());
      continue;
    }
    tests_.push_back({*column, condition_for(columns_[*column], condition)});
    applied_.push_back(text);
    if (std::ranges::count(tested_, *column) == 0) tested_.push_back(*column);
  }
  if (options.group_column.empty()) return;
  group_ = column_named(options.group_column);
  if (!group_) unknown_names_.push_back(options.group_column);
  if (group_ && columns_[*group_].kind == CellKind::other) {
    throw Error(Failure::data,
                printable(fmt::format("the option group_by needs one text, number or time in each row, which "
                                      "the column {} does not have",
                                      options.group_column)),
                {without_option("group_by")});
  }
}

/// Letter case matters only where it tells two columns apart.
std::optional<size_t> RowFilter::column_named(std::string_view name) const {
  auto found = std::ranges::find(columns_, name, &RowColumn::name);
  if (found == columns_.end())
    found = std::ranges::find(columns_, lower_case(name), [](const RowColumn& it) { return lower_case(it.name); });
  return found == columns_.end() ? std::nullopt : std::optional(static_cast<size_t>(found - columns_.begin()));
}

/// Empty for a column whose cells cannot be read as text.
std::vector<std::string> RowFilter::headings() const {
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const RowColumn& column : columns_) names.push_back(column.kind == CellKind::other ? "" : column.name);
  return names;
}

void RowFilter::require_columns(std::string_view path) const {
  if (unknown_names_.empty()) return;
  std::vector<std::string> names = headings();
  std::erase(names, "");
  const std::string others = names.empty() ? "it has only images" : "it has " + list_of(names, shown_headings);
  throw Error(Failure::data, printable(fmt::format("{} has no column '{}'; {}", path.empty() ? "the table" : path,
                                                   unknown_names_.front(), others)));
}

void RowFilter::pass_on_other_names() {
  is_list_ = true;
  if (applied_.empty() && unknown_names_.empty() && !group_) return;
  std::vector<std::string> names = headings();
  std::erase(names, "");
  list_ = std::make_shared<ListColumns>(ListColumns{list_of(names, shown_headings), applied_, group_.has_value()});
}

void RowFilter::find_splits(const FirstCells& first_cells) {
  const FirstCells first_shown = [&](size_t column) {
    std::vector<std::string> cells = first_cells(column);
    for (std::string& cell : cells) cell = shown(column, cell);
    return cells;
  };
  splits_ = SplitColumn(headings(), tested_, first_shown);
  fold_advice_ = fold_advice(headings(), tested_, first_shown);
}

std::vector<size_t> RowFilter::described_columns() const {
  std::vector<size_t> columns = splits_.columns();
  if (group_) columns.push_back(*group_);
  return columns;
}

std::string RowFilter::shown(size_t column, const std::string& cell) const {
  const RowColumn& own = columns_[column];
  if (const auto time = own.kind == CellKind::time ? CivilTime::parse(cell) : std::nullopt) return time->text();
  const auto number = own.class_names.empty() ? std::nullopt : parse_number<size_t>(cell);
  return number && *number < own.class_names.size() ? own.class_names[*number] : cell_without_secrets(cell);
}

void RowFilter::note_refused(size_t column, const std::string& cell) {
  std::set<std::string>& values = refused_[column];
  if (values.size() > shown_cell_values) return;
  values.insert(cell.empty() ? std::string(null_cell_name) : shown(column, cell).substr(0, shown_cell_bytes));
}

bool RowFilter::may_take(size_t column, const ColumnBounds& bounds) {
  const bool is_text = columns_[column].kind == CellKind::text;
  const auto rules_out = [&](const Test& test) {
    return test.column == column && !(bounds.has_nulls && test.condition.holds_for_text("")) &&
           !test.condition.may_hold_between(bounds.low, bounds.high, is_text);
  };
  if (!bounds.is_known || std::ranges::none_of(tests_, rules_out)) return true;
  note_refused(column, bounds.low);
  note_refused(column, bounds.high);
  return false;
}

bool RowFilter::takes(const CellOf& cell_of) {
  const auto holds = [&](const Test& test) { return test.condition.holds_for_text(cell_of(test.column)); };
  if (std::ranges::all_of(tests_, holds)) return has_taken_ = true;
  if (has_taken_) return false;
  for (const size_t column : tested_) note_refused(column, cell_of(column));
  return false;
}

std::shared_ptr<const UnitFacts> RowFilter::facts_of(const CellOf& cell_of) const {
  UnitFacts facts{.list = list_};
  if (const auto named = splits_.split_of([&](size_t column) { return shown(column, cell_of(column)); })) {
    facts.split = split_names.at(static_cast<size_t>(*named));
    facts.is_split_listed = is_list_;
    facts.is_split_named = std::ranges::find_first_of(tested_, splits_.columns()) != tested_.end();
  }
  if (group_) facts.group = shown(*group_, cell_of(*group_));
  if (group_ && facts.group.empty()) facts.group = null_cell_name;
  return list_ || group_ || !facts.split.empty() ? std::make_shared<UnitFacts>(std::move(facts)) : nullptr;
}

std::string RowFilter::refused_values() const {
  std::vector<std::string> parts;
  for (const auto& [column, values] : refused_) {
    std::vector<std::string> first(values.begin(), values.end());
    first.resize(std::min(first.size(), shown_cell_values));
    parts.push_back(fmt::format("{} has values such as {}", columns_[column].name, fmt::join(first, ", ")));
  }
  return printable(fmt::format("{}", fmt::join(parts, "; ")));
}

std::optional<Skipped> RowFilter::remark() const {
  if (has_refused_all()) return Skipped{fmt::format("unselected table ({})", refused_values())};
  return fold_advice_ ? std::optional(Skipped{"", Note::folds, {*fold_advice_}}) : std::nullopt;
}

}  // namespace pixstat::inline formats
