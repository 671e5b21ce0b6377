#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client/columns.hpp"
#include "client/document_source.hpp"
#include "client/front_end.hpp"
#include "client/gates.hpp"
#include "client/numbers_choice.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "core/document/pair_choice.hpp"
#include "core/export/record.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view compare_help = R"(Shows how much a second dataset differs from the first.

Usage:
  pixstat compare DOC|RELEASE DOC|RELEASE
  pixstat compare DOC --split NAME --split NAME
  pixstat compare DOC --input NAME --input NAME
  pixstat compare DOC --group NAME --group NAME

Arguments:
{DOC}
{RELEASE}

Examples:
  pixstat compare train.json val.json
  pixstat new-data --json | pixstat compare train.json - --max-shift 0.1 --max-std-ratio 1.1
  pixstat compare stats.json --split train --split val

The shift is the change of the mean, divided by the std of the first dataset. To get the Wasserstein
distance too, scan both with --histogram. If there are several inputs, those with the same name are
compared. If a check does not pass, the result is still printed, with "ok": false under --json.
)";

std::string render(const Comparison& comparison) {
  const auto text = [](std::optional<double> value, std::string_view format) {
    return value ? fmt::format(fmt::runtime(format), *value) : "-";
  };
  Rows rows{{"channel", "shift (stds)", "std ratio"}};
  if (comparison.has_distances) rows[0].emplace_back("Wasserstein");
  for (const Comparison::Row& row : comparison.rows) {
    rows.push_back({printable(row.label()), text(row.shift, "{:+.4f}"), text(row.std_ratio, "{:.4f}")});
    if (comparison.has_distances) rows.back().push_back(number_text(row.wasserstein));
  }
  return in_columns(rows);
}

Document load(const std::string& path, const InputNames& names) {
  if (names_release(path)) return document_of(NumbersChoice{.input = {names.model, names.model}}.load_release(path));
  const StoredNumbers stored(document_text_at(path), document_label(path));
  return stored.is_record() ? document_of(stored.input(names.dataset)) : stored.document();
}

std::array<Document, 2> documents_to_compare(const std::vector<std::string>& paths, PairChoice choice) {
  std::vector<std::string>& inputs = choice.inputs;
  std::array<InputNames, 2> names;
  if (!inputs.empty()) names = {InputNames::parse(inputs.front()), InputNames::parse(inputs.back())};
  const Document first = load(paths.front(), names[0]);
  // Standard input can be read only once, so a whole document is not read again.
  const bool is_same = paths.size() == 1 && (first.state || inputs.size() < 2);
  const std::array documents{first, is_same ? first : load(paths.back(), names[1])};
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = names.at(i).name_in(documents.at(i));
  return chosen_pair(documents, choice, {document_label(paths.front()), document_label(paths.back())});
}

}  // namespace

int compare_command() {
  Gates gates;
  PairChoice choice;
  bool json = false;
  std::vector<Flag> flags = gate_flags(gates);
  add_flags(
      OptionGroup::choice,
      {repeatable({"input", "NAME", "use this input or series; give it twice to use another for the second dataset",
                   [&](const std::string& name) { choice.inputs.push_back(name); }}),
       repeatable(with_choices(request_option("split").known_words(),
                               {"split", "NAMES", "use this split, or several with commas; it may also be given twice",
                                [&](const std::string& names) { choice.splits.push_back(split_named(names)); }})),
       repeatable({"group", "NAME", "use this group of a scan with --group-by; it may also be given twice",
                   [&](const std::string& name) { choice.groups.push_back(name); }})},
      flags);
  flags.push_back({"json", "", "print JSON instead of the table", store(json)});
  const auto operands = front_end().parse(compare_help, flags);
  if (!operands) return 0;
  if (!choice.is_valid() || !(operands->size() == 2 || (operands->size() == 1 && choice.names_both())))
    throw Error(Failure::usage, "usage: pixstat compare DOC DOC, or one DOC with --split, --input or --group twice");
  for (const std::string& path : *operands) front_end().expected.push_back({path, Operand::Takes::document_or_release});
  const auto [first, second] = documents_to_compare(*operands, choice);
  const Comparison comparison = compare(first, second);
  const std::vector<FailedGate> failed = gates.judge(comparison, first, second);
  front_end().warn("comparison", comparison.warnings);
  json ? front_end().print_json(json_text(write_verdict(comparison, first, second, failed)))
       : front_end().print(render(comparison));
  for (const FailedGate& gate : failed) front_end().fail(gate.gate, gate.message);
  return failed.empty() ? 0 : exit_failure;
}

}  // namespace pixstat::inline client
