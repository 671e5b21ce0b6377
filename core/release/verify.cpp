#include "core/release/verify.hpp"

#include <algorithm>

#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat {

std::vector<Finding> verify(const Release& release, const Normalization& dataset, const Mistakes& allowed) {
  std::vector<Finding> findings;
  const auto add = [&](Mistake kind, std::string_view where, const std::string& message) {
    if (std::any_of(findings.begin(), findings.end(), [&](const Finding& found) { return found.kind == kind; })) return;
    findings.push_back({kind, printable(where.empty() ? message : std::string(where) + ": " + message)});
  };
  const std::vector<Statement> statements = release.statements();
  if (statements.empty()) add(Mistake::missing, "", "the release states no mean and std; pixstat attach adds them");
  for (const Statement& statement : statements) {
    for (const Finding& finding : diagnose(statement, dataset, allowed))
      add(finding.kind, statement.where, finding.message);
  }
  for (const std::string& warning : release.formula_warnings) add(Mistake::different, "", warning);
  // Two different presets still disagree, even if presets are allowed.
  for (const Statement& other : statements) {
    if (other.record || findings.empty() || agree(statements.front(), other, dataset.unit())) continue;
    const auto is_allowed = [&](const Finding& finding) { return allowed.contains(finding.kind); };
    if (std::all_of(findings.begin(), findings.end(), is_allowed))
      add(Mistake::different, other.where, "it disagrees with " + statements.front().where);
  }
  for (const Config& config : release.configs) {
    if (!config.statement() && !release.is_baked()) {
      add(Mistake::missing, name_in(config.path()), "there is no mean and std here, so the framework's defaults apply");
    }
  }
  for (const FoundRecord& found : release.records) {
    const std::string& attached = found.statement.record->weights_sha256;
    const bool can_tell = !attached.empty() && (release.is_folder || !found.weights.empty());
    if (can_tell && attached != hash_weights(found.weights)) {
      add(Mistake::weights_changed, found.statement.where,
          "the weights have changed since the numbers were attached; if they were trained on this dataset, attach "
          "again");
    }
  }
  return findings;
}

}  // namespace pixstat
