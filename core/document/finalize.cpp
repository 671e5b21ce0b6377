#include "core/document/finalize.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/accumulate/kind_group.hpp"
#include "core/base/text.hpp"
#include "core/checks/splits.hpp"

namespace pixstat {
namespace {

/// Among a sample's or a shard's few images of a folder, it takes this many gray ones to suspect masks.
constexpr uint64_t min_masks_in_part = 8;
/// A merge may find that a kind which a part used does not fit, and then names these.
constexpr size_t paths_kept_in_part = 100;

constexpr std::string_view mismatch_start = "it is ";
constexpr std::string_view mismatch_middle = ", and the dataset is ";

void count_images(const Tally& tally, const KindGroup& mix, Document& document) {
  SmallestValues<Problem> problems = tally.problems;
  document.failed = tally.failed;
  for (const auto& [kind, totals] : tally.state.kinds) {
    if (mix.has(kind)) {
      document.used += totals.images;
      document.used_by_kind[kind] = totals.images;
      document.fingerprint += totals.fingerprint;
      continue;
    }
    document.failed += totals.images;
    const std::string message =
        fmt::format("{}{}{}{}", mismatch_start, kind.text(), mismatch_middle, mix.kind().text());
    for (const std::string& path : tally.paths.at(kind).values())
      problems.offer({path, ProblemKind::mismatch, message});
  }
  document.problems.assign(problems.values().begin(), problems.values().end());
  for (const auto& [what, count] : tally.skipped) document.skipped += count;
}

std::optional<Warning> depth_warning(const Tally& tally, const KindGroup& mix) {
  uint64_t deep = 0;
  SmallestValues<std::string> paths;
  for (const Kind kind : mix.members()) {
    if (kind.type == mix.kind().type) continue;
    deep += tally.state.kinds.at(kind).images;
    paths.merge(tally.paths.at(kind));
  }
  if (deep == 0) return std::nullopt;
  return Warning{std::string(mixed_depths_kind),
                 fmt::format("{} of 16 bits (first {}) lay among {} of 8 bits, so those values were divided by 257",
                             count_of(deep, "image"), printable(*paths.values().begin()),
                             with_commas(mix.images(tally.state.kinds) - deep))};
}

std::string what_was_found(const Tally& tally, const Options& options) {
  std::vector<std::pair<std::string, uint64_t>> sorts(tally.skipped.begin(), tally.skipped.end());
  std::stable_sort(sorts.begin(), sorts.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> found;
  if (tally.failed > 0) found.push_back(count_of(tally.failed, "file") + " that cannot be used");
  for (const auto& [what, count] : sorts) found.push_back(printable(count_of(count, what)));
  if (found.empty() && !options.list.empty()) found.emplace_back("no paths in the list");
  const bool filtered = !options.include.empty() || !options.exclude.empty();
  return fmt::format("found {}{}", found.empty() ? "no files that are not hidden" : list_of(found, 6),
                     filtered ? " after --include and --exclude, which match the path within the source" : "");
}

void refuse_if_unfit(const Document& document, const Tally& tally, const Options& options, bool is_part) {
  const std::string where = printable(list_of(document.sources, 3));
  std::string reason;
  if (document.used == 0 && !is_part) {
    reason = fmt::format("no images in {}; {}", where, what_was_found(tally, options));
  } else if (document.failed > document.used && !is_part) {
    reason =
        fmt::format("more images in {} were left out ({}) than used ({}); mend them, or pass them over with --exclude",
                    where, with_commas(document.failed), with_commas(document.used));
  } else if (options.strict && document.failed > 0) {
    reason =
        fmt::format("{} in {} had to be left out, which --strict forbids", count_of(document.failed, "image"), where);
  } else {
    return;
  }
  reason += '\n' + describe_problems(document, "  left out ");
  for (const Warning& warning : document.warnings) reason += fmt::format("  {}\n", warning.message);
  throw Error(Failure::data, std::string(trimmed(reason)));
}

}  // namespace

Document finalize(Tally tally, const Options& options, std::vector<std::string> sources, bool is_part) {
  const KindGroup mix(tally.state.kinds, options);
  Document document{.channels = mix.channels(tally.state.kinds),
                    .scale = mix.scale(),
                    .dtype = mix.kind().type,
                    .warnings = tally.notes.warnings(),
                    .options = options,
                    .sources = std::move(sources)};
  count_images(tally, mix, document);
  const auto masks = tally.masks.warning(is_part || options.sample > 0 ? min_masks_in_part : 0);
  const auto splits = options.group_by == 0 ? split_warning(tally.masks.folders()) : std::nullopt;
  for (const auto& warning : {depth_warning(tally, mix), masks, tally.bands.warning(), splits}) {
    if (warning) document.warnings.push_back(*warning);
  }
  refuse_if_unfit(document, tally, options, is_part);
  const auto is_empty = [](const Channel& channel) { return channel.count == 0; };
  if (!is_part && std::all_of(document.channels.begin(), document.channels.end(), is_empty)) {
    document.warnings.push_back(
        {std::string(no_values_kind), "no pixel was counted: all are masked, background, nodata or NaN"});
  }

  if (options.sample > 0) document.sampling = tally.sample.estimate(mix, document, document.used + document.failed);
  for (const auto& [kind, paths] : tally.paths) {
    const auto count = static_cast<ptrdiff_t>(std::min(paths.values().size(), paths_kept_in_part));
    if (is_part) document.first_paths[kind].assign(paths.values().begin(), std::next(paths.values().begin(), count));
  }
  document.listed = tally.listed;
  document.state = std::move(tally.state);
  for (auto& [kind, records] : document.state.images) {
    std::sort(records.begin(), records.end(), [](const ImageRecord& a, const ImageRecord& b) {
      return std::tie(a.path, a.hash.value) < std::tie(b.path, b.hash.value);
    });
  }
  return document;
}

std::optional<Kind> kind_left_out(const Problem& problem) {
  const size_t end = problem.message.find(mismatch_middle);
  if (problem.kind != ProblemKind::mismatch || !problem.message.starts_with(mismatch_start) || end == std::string::npos)
    return {};
  return Kind::parse(problem.message.substr(mismatch_start.size(), end - mismatch_start.size()));
}

}  // namespace pixstat
