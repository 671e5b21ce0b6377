#include "core/document/refusals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline document {
namespace {

std::string what_was_found(const DatasetTally& tally, uint64_t failed, const Options& options) {
  std::vector<std::pair<std::string, uint64_t>> sorts(tally.skipped.begin(), tally.skipped.end());
  std::stable_sort(sorts.begin(), sorts.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> found;
  if (failed > 0) found.push_back(count_of(failed, "file") + " that cannot be used");
  for (const auto& [what, count] : sorts) {
    const size_t advice = std::min(what.find(" ("), what.size());
    found.push_back(printable(count_of(count, what.substr(0, advice)) + what.substr(advice)));
  }
  if (found.empty() && !options.where.empty()) return "no row or step fits all conditions";
  if (found.empty() && !options.list.empty()) found.emplace_back("no paths in the list");
  const bool filtered = !options.include.empty() || !options.exclude.empty();
  return fmt::format("found {}{}", found.empty() ? "no files that are not hidden" : list_of(found, 6),
                     filtered ? " after the options include and exclude, which match the path within the source" : "");
}

/// For each option in force whose value may have left too few images.
std::vector<Advice> without_narrowing(const Document& document) {
  const Options& options = document.options;
  const bool is_empty = document.used + document.failed == 0;
  const bool list_has_source = !options.list.empty() && document.sources != std::vector{options.list};
  std::vector<Advice> advice;
  for (const auto& [name, may_be_cause] : {std::pair{"mask", !is_empty && !options.mask.empty()},
                                           {"list", list_has_source},
                                           {"where", is_empty && !options.where.empty()},
                                           {"key", !options.key.empty()},
                                           {"include", is_empty && !options.include.empty()},
                                           {"exclude", is_empty && !options.exclude.empty()},
                                           {"exclude_from", is_empty && !options.exclude_from.empty()}}) {
    if (may_be_cause) advice.push_back(without_option(name));
  }
  return advice;
}

}  // namespace

void refuse_if_unfit(const Document& document, const DatasetTally& tally, const Notes& notes, bool is_part) {
  const std::string where = printable(list_of(document.sources, 3));
  const auto unwritten = notes.files.find(Note::never_written);
  const uint64_t faulty = document.failed - (unwritten != notes.files.end() ? unwritten->second.count : 0);
  std::string reason;
  if (document.used == 0 && !is_part) {
    const bool is_unselected = !document.options.where.empty() && document.failed == 0;
    reason = fmt::format("{} in {}; {}", is_unselected ? "the option 'where' selects nothing" : "no images", where,
                         what_was_found(tally, document.failed, document.options));
  } else if (faulty > document.used && !is_part) {
    reason = fmt::format(
        "more images in {} were left out ({}) than used ({}); fix them, or skip them with the option exclude", where,
        with_commas(document.failed), with_commas(document.used));
  } else if (document.options.strict && document.failed > 0) {
    reason = fmt::format("{} in {} had to be left out, which the option strict forbids",
                         count_of(document.failed, "image"), where);
  } else if (document.options.strict && notes.files.contains(Note::no_stored_chunk)) {
    reason = fmt::format("no chunk is stored for {} in {}, which the option strict forbids",
                         count_of(notes.files.at(Note::no_stored_chunk).count, "image"), where);
  } else {
    return;
  }
  reason += '\n' + describe_problems(document, "  left out ");
  std::vector<Advice> advice;
  for (const Warning& warning : document.warnings) {
    reason += fmt::format("  {}\n", warning.message);
    add_advice(advice, warning.advice);
  }
  if (document.used == 0 || faulty > document.used) add_advice(advice, without_narrowing(document));
  throw Error(Failure::data, std::string(trimmed(reason)), std::move(advice));
}

}  // namespace pixstat::inline document
