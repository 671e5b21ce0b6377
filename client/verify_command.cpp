#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "client/commands.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "core/export/values.hpp"
#include "core/release/verify.hpp"

namespace pixstat {
namespace {

constexpr std::string_view verify_help = R"(Compares a release's normalization with the data, and explains any mistake.

Usage:
  pixstat verify RELEASE --against DOC
  pixstat verify --mean X,... --std X,... --against DOC

It exits 0 if each number is within 1% of its channel's std, and 1 if not.

Examples:
  pixstat verify my-model/ --against stats.json --allow preset
  pixstat verify --mean 0.4914,0.4822,0.4465 --std 0.2023,0.1994,0.2010 --against cifar10.json
)";

/// Accepts lists pasted from code, such as "[0.5, 0.5]".
auto add_numbers(Numbers& numbers, std::string_view flag) {
  return [&numbers, flag](std::string text) {
    std::replace_if(
        text.begin(), text.end(),
        [](char c) { return std::string_view(",[]()\t\r\n").find(c) != std::string_view::npos; }, ' ');
    for (const std::string_view word : split(text, ' ')) {
      if (word.empty()) continue;
      numbers.push_back(parse_number<double>(word).value_or(NAN));
      if (!std::isfinite(numbers.back()))
        throw Error(Failure::usage, fmt::format("{} takes numbers, not '{}'", flag, printable(word)));
    }
  };
}

auto add_mistakes(Mistakes& mistakes) {
  return [&mistakes](const std::string& text) {
    for (const std::string_view name : split(text, ',')) {
      const auto* const found = std::find(mistake_names.begin(), mistake_names.end(), name);
      if (found == mistake_names.end())
        throw Error(Failure::usage, no_such("finding", name, {mistake_names.begin(), mistake_names.end()}));
      mistakes.insert(static_cast<Mistake>(found - mistake_names.begin()));
    }
  };
}

int report(const std::vector<Finding>& findings, const Mistakes& allowed, bool as_json) {
  bool ok = true;
  Json rows = Json::array();
  std::string text;
  for (const Finding& finding : findings) {
    const std::string_view kind = mistake_names.at(static_cast<size_t>(finding.kind));
    const bool passes = allowed.contains(finding.kind);
    ok = ok && passes;
    rows.push_back({{"kind", kind}, {"message", finding.message}, {"allowed", passes}});
    text += fmt::format("{}{}: {}\n", kind, passes ? " (allowed)" : "", finding.message);
  }
  if (ok) text += findings.empty() ? "ok: each number is within 1% of its channel's std\n" : "ok\n";
  print_result(as_json ? json_text({{"ok", ok}, {"findings", rows}}) : text);
  return ok ? 0 : exit_failure;
}

}  // namespace

int verify_command(Arguments arguments) {
  std::optional<std::string> against;
  Statement typed;
  Mistakes allowed;
  bool as_json = false;
  const auto operands =
      parse_command(arguments, verify_help,
                    {{"against", "DOC", "the dataset's document", store(against)},
                     {"mean", "X,...", "the means to check instead of a release, in the document's units",
                      add_numbers(typed.mean, "--mean"), 0, true},
                     {"std", "X,...", "the stds to check, in the same units", add_numbers(typed.std, "--std"), 0, true},
                     {"allow", "KIND", "accept this kind of finding; repeatable", add_mistakes(allowed)},
                     {"json", "", "print JSON", store(as_json)}});
  if (!operands) return 0;
  const bool has_release = operands->size() == 1 && typed.mean.empty() && typed.std.empty();
  if (!against || !(has_release || (operands->empty() && typed.is_complete()))) {
    throw Error(Failure::usage,
                "usage: pixstat verify RELEASE --against DOC, or both --mean and --std instead of RELEASE");
  }
  const Normalization dataset = load_normalization(*against);
  print_warnings(dataset.caveats());
  print_warnings(value_warnings(dataset));
  typed.scale = dataset.scale;
  if (!has_release) return report(diagnose(typed, dataset, allowed), allowed, as_json);
  const Release release = read_release(operands->front());
  print_warnings(release.warnings);
  return report(verify(release, dataset, allowed), allowed, as_json);
}

}  // namespace pixstat
