#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client/columns.hpp"
#include "client/front_end.hpp"
#include "client/gates.hpp"
#include "client/numbers_choice.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "core/document/results.hpp"
#include "core/export/record.hpp"
#include "core/release/release.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view compare_help = R"(Shows how much a second dataset differs from the first.

Usage:
  pixstat compare DOC|RELEASE DOC|RELEASE
  pixstat compare DOC --group NAME --group NAME

Examples:
  pixstat compare train.json val.json
  pixstat new-data --json | pixstat compare train.json - --max-shift 0.1 --max-std-ratio 1.1
  pixstat compare groups.json --group train --group val

A shift is the change of the mean, in stds of the first. Scan both with --histogram for the Wasserstein distance.
A failed gate still prints the result, which has "ok": false under --json. An error prints none.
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

/// One name is of each document that has groups. Of two, each document has its own.
std::array<Document, 2> documents_to_compare(const std::vector<std::string>& paths,
                                             const std::vector<std::string>& groups, const NumbersChoice& choice) {
  const auto load = [&](const std::string& path) {
    if (is_release(path)) return document_of(choice.load_document_or_release(path));
    return document_or_record(load_document_text(path), document_label(path), choice.dataset_input);
  };
  const Document first = load(paths.front());
  std::array documents{first, paths.size() == 2 ? load(paths.back()) : first};
  const bool takes_both = groups.size() == 2 || std::ranges::none_of(documents, has_groups);
  for (size_t i = 0; i < documents.size() && !groups.empty(); ++i) {
    if (takes_both || has_groups(documents.at(i)))
      documents.at(i) =
          group_document(documents.at(i), groups[i % groups.size()], document_label(paths[i % paths.size()]));
  }
  return documents;
}

std::string write_verdict(const Comparison& comparison, const Document& first, const Document& second,
                          const std::vector<FailedGate>& failed) {
  Json json = Json::parse(write_comparison(comparison));
  json["images"] = {first.used, second.used};
  json["ok"] = failed.empty();
  json["failed"] = Json::array();
  for (const FailedGate& gate : failed) json["failed"].push_back({{"gate", gate.gate}, {"message", gate.message}});
  return json_text(json);
}

}  // namespace

int compare_command() {
  Gates gates;
  std::vector<std::string> groups;
  bool json = false;
  std::vector<Flag> flags = gates.flags();
  flags.push_back(
      repeatable({"group", "NAME", "use this group of a scan with --group-by; repeatable, for the second document",
                  [&](const std::string& name) { groups.push_back(name); }}));
  NumbersChoice choice;
  flags.push_back(choice.input_flag("the input, where there are several"));
  flags.push_back({"json", "", "print JSON instead of the table", store(json)});
  const auto operands = front_end().parse(compare_help, flags);
  if (!operands) return 0;
  if (groups.size() > 2 || !(operands->size() == 2 || (operands->size() == 1 && groups.size() == 2)))
    throw Error(Failure::usage, "usage: pixstat compare DOC DOC, or one DOC with --group NAME --group NAME");
  const auto [first, second] = documents_to_compare(*operands, groups, choice);
  const Comparison comparison = compare(first, second);
  const std::vector<FailedGate> failed = gates.judge(comparison, first, second);
  front_end().warn("comparison", comparison.warnings);
  json ? front_end().print_json(write_verdict(comparison, first, second, failed))
       : front_end().print(render(comparison));
  for (const FailedGate& gate : failed) front_end().fail(gate.gate, gate.message);
  return failed.empty() ? 0 : exit_failure;
}

}  // namespace pixstat::inline client
