#include "core/document/finalize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/checks/splits.hpp"
#include "core/checks/suspect_values.hpp"
#include "core/document/kind_group.hpp"
#include "core/document/kind_warnings.hpp"

namespace pixstat::inline document {
namespace {

/// A merge may find that a kind which a part used does not fit, and then names these.
constexpr size_t paths_kept_in_part = 100;

/// With `keeps_series`, the tally stays as it is.
Tally join_series(DatasetTally& tally, const DatasetLayout& layout, bool keeps_series) {
  Tally counted;
  for (auto& [key, series] : tally.series) {
    if (!layout.counted.contains(key)) continue;
    Tally part = keeps_series ? series : std::move(series);
    const auto token = std::ranges::find(layout.channel_tokens, key.channel);
    if (token != layout.channel_tokens.end())
      part.make_channel(static_cast<size_t>(token - layout.channel_tokens.begin()), layout.channel_names);
    key == *layout.counted.begin() ? void(counted = std::move(part)) : counted.merge(part);
  }
  if (!keeps_series) tally.series.clear();
  return counted;
}

void count_images(const Tally& tally, const KindGroup& kinds, Document& document) {
  Listed<Problem> problems = tally.problems;
  document.failed = tally.failed;
  for (const auto& [kind, totals] : tally.totals.kinds) {
    if (kinds.has(kind)) {
      document.used += totals.images;
      document.used_by_kind[kinds.counted_as(kind)] += totals.images;
      document.fingerprint += totals.fingerprint;
      continue;
    }
    document.failed += totals.images;
    const std::string message =
        fmt::format("it is {}, and the dataset is {}", kind.plain().text(), kinds.kind().text());
    for (const std::string& path : tally.paths.at(kind).values())
      problems.offer({path, ProblemKind::mismatch, message});
  }
  document.problems.assign(problems.values().begin(), problems.values().end());
}

/// By the files' own names for them, or else the dataset's.
void name_channels(Tally& tally, const DatasetTally& dataset, const KindGroup& kinds, Document& document) {
  decltype(tally.channel_names)::mapped_type names;
  for (const Kind member : kinds.members()) {
    for (std::vector<std::string> own : tally.channel_names[member].values()) {
      if (own.size() > document.channels.size()) own.pop_back();  // That of an alpha channel.
      names.offer(own);
    }
  }
  for (const Description& description : dataset.descriptions.values()) {
    const bool fits = description.channel_names.size() == document.channels.size() && !kinds.members().empty() &&
                      kinds.kind().family != Family::rgb;
    if (fits && names.values().empty()) {
      names.offer(description.channel_names);
      tally.channel_names[kinds.members().front()] = names;
    }
  }
  if (names.is_full()) {
    document.warnings.push_back(
        {"channel_names", printable(fmt::format("some images have the channels {}, and others {}; they were summed by "
                                                "position, so scan them apart unless those are the same",
                                                list_of(*names.values().begin()), list_of(*names.values().rbegin())))});
  } else if (!names.values().empty() && names.values().begin()->size() == document.channels.size()) {
    for (size_t i = 0; i < document.channels.size(); ++i) document.channels[i].name = (*names.values().begin())[i];
  }
}

/// Appends those of which there is none of that kind yet.
void add_warnings(std::vector<Warning>& warnings, const std::vector<Warning>& more) {
  for (const Warning& warning : more) {
    if (std::ranges::count(warnings, warning.kind, &Warning::kind) == 0) warnings.push_back(warning);
  }
}

std::string what_was_found(const DatasetTally& tally, uint64_t failed, const Options& options) {
  std::vector<std::pair<std::string, uint64_t>> sorts(tally.skipped.begin(), tally.skipped.end());
  std::stable_sort(sorts.begin(), sorts.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> found;
  if (failed > 0) found.push_back(count_of(failed, "file") + " that cannot be used");
  for (const auto& [what, count] : sorts) {
    const size_t advice = std::min(what.find(" ("), what.size());
    found.push_back(printable(count_of(count, what.substr(0, advice)) + what.substr(advice)));
  }
  if (found.empty() && !options.list.empty()) found.emplace_back("no paths in the list");
  const bool filtered = !options.include.empty() || !options.exclude.empty();
  return fmt::format("found {}{}", found.empty() ? "no files that are not hidden" : list_of(found, 6),
                     filtered ? " after --include and --exclude, which match the path within the source" : "");
}

void refuse_if_unfit(const Document& document, const DatasetTally& tally, const Notes& notes, bool is_part) {
  const std::string where = printable(list_of(document.sources, 3));
  const auto unwritten = notes.files.find(Note::never_written);
  const uint64_t faulty = document.failed - (unwritten != notes.files.end() ? unwritten->second.count : 0);
  std::string reason;
  if (document.used == 0 && !is_part) {
    reason = fmt::format("no images in {}; {}", where, what_was_found(tally, document.failed, document.options));
  } else if (faulty > document.used && !is_part) {
    reason = fmt::format("more images in {} were left out ({}) than used ({}); fix them, or skip them with --exclude",
                         where, with_commas(document.failed), with_commas(document.used));
  } else if (document.options.strict && document.failed > 0) {
    reason =
        fmt::format("{} in {} had to be left out, which --strict forbids", count_of(document.failed, "image"), where);
  } else if (document.options.strict && notes.files.contains(Note::no_stored_chunk)) {
    reason = fmt::format("no chunk is stored for {} in {}, which --strict forbids",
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
  throw Error(Failure::data, std::string(trimmed(reason)), std::move(advice));
}

/// Drops what no merge will need, and puts the rest in an order that does not depend on the scan's.
void tidy(Tally& tally, const KindGroup& kinds, bool is_part) {
  for (auto& [kind, paths] : tally.paths) {
    if (!kinds.has(kind)) continue;
    const auto all = std::exchange(paths, {}).values();
    // For the warnings of mixed depths and of alpha.
    const size_t kept_in_whole = kind.type == kinds.kind().type && kind.alpha != Alpha::graded ? 0 : 1;
    for (auto path = all.begin();
         path != all.end() && paths.values().size() < (is_part ? paths_kept_in_part : kept_in_whole); ++path)
      paths.offer(*path);
  }
  for (auto& [kind, records] : tally.totals.images) {
    std::sort(records.begin(), records.end(), [](const ImageRecord& a, const ImageRecord& b) {
      return std::tie(a.path, a.hash.value) < std::tie(b.path, b.hash.value);
    });
  }
}

}  // namespace

DatasetLayout layout_of(const DatasetTally& tally, const Options& options, const std::vector<std::string>& sources,
                        bool is_part) {
  std::map<SeriesKey, const SeriesEvidence*> series;
  for (const auto& [key, one] : tally.series) series[key] = &one.evidence;
  const auto& descriptions = tally.descriptions.values();
  DatasetLayout layout = decide_layout(
      series, {.description = descriptions.size() == 1 ? std::optional(*descriptions.begin()) : std::nullopt,
               .sources = sources,
               .has_channel_pattern = !options.channel_pattern.empty(),
               .forbids_channels = options.color == ColorMode::gray || options.color == ColorMode::rgb,
               .is_part = is_part,
               .has_includes = !options.include.empty()});
  if (options.covariance && layout.channel_tokens.size() > 1) {
    layout.warnings.push_back({"no_covariance",
                               "there is no covariance, because each channel is a file of its own and is read "
                               "by itself; save each sample's channels in one TIFF or array"});
  }
  for (const SeriesKey& key : layout.counted) {
    const Tally& counted = tally.series.at(key);
    if (!counted.ambiguity.empty() && !is_part) throw Error(Failure::data, counted.ambiguity, counted.answers);
  }
  return layout;
}

DatasetTally tally_of(const Document& document) {
  DatasetTally tally = document.state->unsettled;
  if (tally.series.empty()) tally.series[{}] = document.state->counted;
  for (auto& [key, series] : tally.series) {
    for (const auto& [kind, totals] : series.totals.kinds) {
      if (series.paths[kind].values().empty())
        series.paths[kind].offer(
            fmt::format("({} in {})", count_of(totals.images, "image"), list_of(document.sources, 3)));
    }
  }
  return tally;
}

Document finalize(State state, const Options& options, std::vector<std::string> sources, bool is_part,
                  const OnSettled& on_settled) {
  DatasetTally& tally = state.unsettled;
  const DatasetLayout layout = layout_of(tally, options, sources, is_part);
  const bool keeps_series = is_part && tally.series.size() > tally.series.count({});
  Tally& counted = state.counted = join_series(tally, layout, keeps_series);
  const KindGroup kinds(counted.totals.kinds, options);
  if (on_settled) on_settled(layout, kinds);

  Document document{.channels = kinds.channels(counted.totals.kinds),
                    .scale = kinds.scale(),
                    .dtype = kinds.kind().type,
                    .warnings = counted.notes.warnings(),
                    .options = options,
                    .sources = std::move(sources),
                    .series = layout.is_plain() ? std::vector<Series>() : layout.series};
  count_images(counted, kinds, document);
  for (const auto& [what, count] : tally.skipped) document.skipped += count;
  document.skipped_files.assign(tally.skipped_files.values().begin(), tally.skipped_files.values().end());
  name_channels(counted, tally, kinds, document);
  add_warnings(document.warnings, kind_warnings(counted, kinds));
  add_warnings(document.warnings, layout.warnings);
  add_warnings(document.warnings, state.settled_warnings);
  if (const auto warning = counted.splits.warning(options.group_by)) document.warnings.push_back(*warning);
  refuse_if_unfit(document, tally, counted.notes, is_part);
  add_warnings(document.warnings, warnings_of(suspicions_in(counted, kinds), document.used, document.dtype));

  const auto is_empty = [](const Channel& channel) { return channel.count == 0; };
  if (!is_part && std::ranges::all_of(document.channels, is_empty)) {
    document.warnings.push_back(
        {std::string(no_values_kind), "no pixel was counted: all are masked, background, nodata or NaN"});
  }
  if (options.sample > 0) document.sampling = counted.sample.estimate(kinds, document, document.used + document.failed);

  if (!is_part) add_warnings(state.settled_warnings, layout.warnings);
  if (!is_part) tally.descriptions = {};
  if (!is_part || keeps_series) counted.evidence = {};
  tidy(counted, kinds, is_part);
  for (auto& [key, series] : tally.series) tidy(series, KindGroup(series.totals.kinds, options), is_part);
  document.state = std::make_shared<State>(std::move(state));
  return document;
}

}  // namespace pixstat::inline document
