#include "client/judgement_output.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client/columns.hpp"
#include "core/base/text.hpp"
#include "core/release/verify.hpp"

namespace pixstat::inline client {
namespace {

std::string_view kind_of(const Finding& finding) {
  return mistake_names.at(static_cast<size_t>(finding.kind));
}

std::string findings_table(const Findings& findings) {
  constexpr size_t cause_width = 70;
  Rows rows{{"finding", "cause"}};
  for (const Finding& finding : findings) {
    std::string label = fmt::format("{}{}", kind_of(finding), finding.is_allowed ? " (allowed)" : "");
    for (const std::string& line : wrapped_lines(with_flags(finding.message), cause_width))
      rows.push_back({std::exchange(label, ""), line});
  }
  return in_columns(rows, 2);
}

std::string numbers_table(const std::string& place, const ComparedNumbers& numbers) {
  constexpr size_t max_rows = 16;
  const std::string reference(numbers.expected_by);
  Rows rows{{place.empty() ? "channel" : place, "mean", reference + "'s", "std", reference + "'s"}};
  const size_t channels = std::max({numbers.channels.size(), numbers.mean.size(), numbers.std.size()});
  for (size_t i = 0; i < std::min(channels, max_rows); ++i) {
    const auto at = [&](const Numbers& all) { return fmt::format("{:.6g}", all[i % all.size()]); };
    rows.push_back({numbers.channels[i % numbers.channels.size()], at(numbers.mean), at(numbers.expected_mean),
                    at(numbers.std), at(numbers.expected_std)});
  }
  return in_columns(rows) + (channels > max_rows ? fmt::format("and {} more\n", channels - max_rows) : "");
}

std::string verdict_line(const Judgement& judgement) {
  const Findings& findings = judgement.findings;
  if (!judgement.is_ok() || std::ranges::count(findings, Mistake::record_only, &Finding::kind) > 0) return "";
  const auto is_remark = [](const Finding& each) {
    return each.kind == Mistake::other_data || each.kind == Mistake::geometry;
  };
  if (!std::ranges::all_of(findings, is_remark)) return "ok\n";
  return fmt::format("ok: each number is within {:.3g}% of its channel's std\n", 100 * judgement.tolerance);
}

}  // namespace

std::string judgement_text(const Judgement& judgement) {
  std::string text = judgement.findings.empty() ? "" : findings_table(judgement.findings);
  std::set<std::string> places;
  for (const Finding& finding : judgement.findings) {
    if (finding.numbers && places.insert(finding.place).second)
      text += '\n' + numbers_table(finding.place, *finding.numbers);
  }
  std::string ending = verdict_line(judgement);
  for (const std::string& note : judgement.notes) ending += "note: " + note + '\n';
  return text + (text.empty() || ending.empty() ? "" : "\n") + ending;
}

std::string judgement_json(const Judgement& judgement) {
  Json rows = Json::array();
  for (const Finding& finding : judgement.findings) {
    Json& row = rows.emplace_back(
        Json{{"kind", kind_of(finding)}, {"message", finding.message}, {"allowed", finding.is_allowed}});
    if (!finding.file.empty()) row["file"] = finding.file;
    if (finding.line > 0) row["line"] = finding.line;
    if (const auto& numbers = finding.numbers) {
      row["stated"] = {{"mean", numbers->mean}, {"std", numbers->std}};
      row["expected"] = {{"mean", numbers->expected_mean}, {"std", numbers->expected_std}};
    }
  }
  return json_text(
      {{"ok", judgement.is_ok()}, {"findings", rows}, {"tolerance", judgement.tolerance}, {"notes", judgement.notes}});
}

}  // namespace pixstat::inline client
