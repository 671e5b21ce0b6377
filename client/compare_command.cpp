#include <fmt/format.h>

#include <cmath>

#include "client/columns.hpp"
#include "client/commands.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "core/export/normalization.hpp"
#include "pixstat/compare.hpp"

namespace pixstat {
namespace {

constexpr std::string_view compare_help = R"(Shows how much a second dataset differs from the first.

Usage:
  pixstat compare DOC DOC

Examples:
  pixstat compare train.json val.json
  pixstat new-data --json | pixstat compare train.json - --max-shift 0.1

A shift is the change of the mean, in stds of the first. Scan both with --histogram for the Wasserstein distance.
)";

std::string render(const Comparison& comparison) {
  const auto text = [](std::optional<double> value, std::string_view format) {
    return value ? fmt::format(fmt::runtime(format), *value) : "-";
  };
  Rows rows{{"channel", "shift (stds)", "std ratio"}};
  if (comparison.has_distances) rows[0].emplace_back("Wasserstein");
  for (const Comparison::Row& row : comparison.rows) {
    rows.push_back({printable(row.channel), text(row.shift, "{:+.4f}"), text(row.std_ratio, "{:.4f}")});
    if (comparison.has_distances) rows.back().push_back(number_text(row.wasserstein));
  }
  return in_columns(rows);
}

}  // namespace

int compare_command(Arguments arguments) {
  bool json = false;
  std::optional<double> max_shift;
  const auto set_max_shift = [&](const std::string& value) {
    max_shift = parse_number<double>(value);
    if (!(max_shift >= 0))
      throw Error(Failure::usage, fmt::format("--max-shift takes a number of stds, not '{}'", printable(value)));
  };
  const auto operands =
      parse_command(arguments, compare_help,
                    {{"max-shift", "X", "exit with 1 if any channel shifts by more than X", set_max_shift},
                     {"json", "", "print JSON instead of the table", store(json)}});
  if (!operands) return 0;
  if (operands->size() != 2) throw Error(Failure::usage, "usage: pixstat compare DOC DOC");
  const auto load = [](const std::string& path) {
    return document_or_record(load_document_text(path), document_label(path));
  };
  const Document first = load(operands->at(0));
  const Document second = load(operands->at(1));
  const Comparison comparison = compare(first, second);
  print_warnings(comparison.warnings);
  print_result(json ? write_comparison(comparison) : render(comparison));

  std::vector<std::string> drifted;
  for (size_t i = 0; i < comparison.rows.size() && max_shift; ++i) {
    const Comparison::Row& row = comparison.rows[i];
    const auto is_empty = [&](const Document& document) {
      return !document.channels[i % document.channels.size()].mean;
    };
    if (row.shift ? std::abs(*row.shift) > *max_shift : is_empty(first) != is_empty(second))
      drifted.push_back(row.channel);
  }
  if (drifted.empty()) return 0;
  print_remark(fmt::format("error: the shift is greater than {} in {}\n", *max_shift, list_of(drifted)));
  return exit_failure;
}

}  // namespace pixstat
