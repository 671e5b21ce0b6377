#include "core/document/refusals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline document {
namespace {

/// "2 files that failed", "3 .txt files".
std::vector<std::string> what_was_found(const DatasetTally& tally, uint64_t failed) {
  std::vector<std::pair<std::string, uint64_t>> sorts(tally.skipped.begin(), tally.skipped.end());
  std::stable_sort(sorts.begin(), sorts.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> found;
  if (failed > 0) found.push_back(count_of(failed, "file") + " that failed");
  for (const auto& [what, count] : sorts) found.push_back(printable(count_of(count, what)));
  return found;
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

std::string no_images_message(const std::vector<std::string>& sources, const std::vector<std::string>& found,
                              const Options& options, bool has_failures) {
  const bool has_conditions = !options.where.empty();
  const std::string start =
      fmt::format("{} in {}; ", has_conditions && !has_failures ? "the option 'where' selects nothing" : "no images",
                  quoted_list(sources, 3));
  if (found.empty() && has_conditions) return start + "no row or step meets all conditions";
  std::string filters = options.include.empty() ? "" : "the option include";
  if (!options.exclude.empty()) filters = filters.empty() ? "the option exclude" : "the options include and exclude";
  if (!found.empty())
    return fmt::format("{}found {}{}", start, list_of(found, 6), filters.empty() ? "" : " with " + filters);
  if (!filters.empty()) return start + "no file is selected with " + filters;
  return start + (options.list.empty() ? "it is empty, or has only hidden files" : "found no paths in the list");
}

void refuse_if_unfit(const Document& document, const DatasetTally& tally, const Notes& notes, bool is_part) {
  const std::string where = quoted_list(document.sources, 3);
  const auto unwritten = notes.files.find(Note::never_written);
  const uint64_t faulty = document.failed - (unwritten != notes.files.end() ? unwritten->second.count : 0);
  std::string reason;
  if (document.used == 0 && !is_part) {
    reason = no_images_message(document.sources, what_was_found(tally, document.failed), document.options,
                               document.failed > 0);
  } else if (faulty > document.used && !is_part) {
    reason = fmt::format(
        "more files in {} failed ({}) than could be used ({}); repair them, or leave them out with the option exclude",
        where, with_commas(document.failed), with_commas(document.used));
  } else if (document.options.strict && document.failed > 0) {
    reason = fmt::format("{} in {} failed, which the option strict does not allow", count_of(document.failed, "file"),
                         where);
  } else if (document.options.strict && notes.files.contains(Note::no_stored_chunk)) {
    reason = fmt::format("no chunk is stored for {} in {}, which the option strict does not allow",
                         count_of(notes.files.at(Note::no_stored_chunk).count, "image"), where);
  } else {
    return;
  }
  reason += '\n' + describe_problems(document, "  ");
  std::vector<Advice> advice;
  for (const Warning& warning : document.warnings) {
    reason += fmt::format("  {}\n", warning.message);
    add_advice(advice, warning.advice);
  }
  if (document.used == 0 || faulty > document.used) add_advice(advice, without_narrowing(document));
  throw Error(Failure::data, std::string(trimmed(reason)), std::move(advice));
}

}  // namespace pixstat::inline document
