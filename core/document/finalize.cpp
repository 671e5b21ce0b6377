#include "core/document/finalize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/dimensions.hpp"
#include "core/conventions/label_files.hpp"
#include "core/conventions/splits.hpp"
#include "core/document/classes.hpp"
#include "core/document/kind_warnings.hpp"

namespace pixstat::inline document {
namespace {

/// Another split or input may not count a kind that fits here, and then names these.
constexpr size_t paths_kept_among_several = 3;

Findings findings_of(const Tally& tally, const Options& options) {
  Findings found{&tally.evidence};
  // With --sample, an earlier pass may be all that has seen the series.
  TotalsByKind seen;
  for (const auto& [kind, images] : tally.evidence.kinds) seen[kind].images = images;
  if (seen.empty()) return found;
  const KindGroup kinds(seen, {.color = options.color, .scale = 1});
  found.kind = kinds.counted_as(std::ranges::max(kinds.members(), {}, [&](Kind kind) { return seen[kind].images; }));
  found.kind->physical = kinds.members().front().physical;
  for (const Channel& channel : kinds.channels(tally.totals.kinds)) {
    const double std = channel.std.value_or(0);
    found.spreads.push_back({static_cast<double>(channel.count), channel.mean.value_or(0), std * std});
  }
  return found;
}

bool names_files_or_splits(const Options& options, const std::vector<std::string>& sources) {
  const auto is_a_split = [](const std::string& source) {
    return split_of_name(name_in(folder_of(normal_path(source + '/')))).has_value();
  };
  if (std::ranges::count_if(sources, is_a_split) > 1) return true;
  const auto names_a_split = [](const std::string& glob) {
    return std::ranges::any_of(split(glob, '/'), [](std::string_view name) { return split_of_name(name).has_value(); });
  };
  return !options.list.empty() || std::ranges::any_of(options.include, names_a_split);
}

/// A folder of labels that is scanned alone has no images that would give it its role.
bool are_labels_alone(const DatasetTally& tally, const std::vector<std::string>& sources) {
  const auto is_flat = [](const auto& series) {
    return std::ranges::all_of(series.second.evidence.looks.values(),
                               [](const Look& look) { return look.appearance.is_flat; });
  };
  const auto has_looks = [](const auto& series) { return !series.second.evidence.looks.values().empty(); };
  return std::ranges::all_of(sources, is_label_source) && std::ranges::any_of(tally.series, has_looks) &&
         std::ranges::all_of(tally.series, is_flat);
}

/// Where the files give their channels no names.
void name_channels(const Description& description, const Options& options, Tally& tally) {
  const KindGroup kinds(tally.totals.kinds, options);
  const bool fits = !kinds.members().empty() && description.channel_names.size() == kinds.kind().channels &&
                    kinds.kind().family != Family::rgb;
  if (fits && channel_names_in(tally, kinds).values().empty())
    tally.channel_names[kinds.members().front()].offer(description.channel_names);
}

/// A variable's one channel has its name, unless it is a gray picture.
void name_channel_of_variable(const VariableLevel& array, const Assignment& assignment, Tally& tally) {
  for (const auto& [kind, totals] : tally.totals.kinds) {
    if (kind.channels == 1 && kind.type != SampleType::uint8 && !tally.channel_names.contains(kind))
      tally.channel_names[kind].offer(
          {assignment.channel.empty() ? channel_of_level(array.variable, array.level) : assignment.channel});
  }
}

/// With `keeps_series`, the tally stays as it is.
Settled settle(DatasetTally& tally, const DatasetLayout& layout, const Options& options, bool keeps_series) {
  Settled settled;
  for (auto& [key, series] : tally.series) {
    const Placed& placed = *layout.placed.find(key);
    Tally part = keeps_series ? series : std::move(series);
    const auto& variables = part.evidence.variable.values();
    if (key.array && !variables.empty() && !variables.begin()->dimensions.empty())
      name_channel_of_variable(*key.array, placed.assignment, part);
    for (const std::string& pattern : placed.patterns) part.evidence.patterns.offer(pattern);
    const auto [entry, is_new] = settled.try_emplace(placed);
    is_new ? void(entry->second = std::move(part)) : entry->second.merge(part);
  }
  if (!keeps_series) tally.series = {};
  if (settled.size() == 2 && settled.contains({})) {
    const Tally loose = std::move(settled.extract(Placement()).mapped());
    settled.begin()->second.merge(loose);
  }
  for (auto& [placement, series] : settled) {
    series.evidence.examples = {};
    series.evidence.looks = {};
    for (const Description& description : tally.descriptions.values()) {
      if (placement.assignment.role == Role::images) name_channels(description, options, series);
    }
  }
  return settled;
}

void sort_records(Tally& tally) {
  for (auto& [kind, records] : tally.totals.images) {
    std::sort(records.begin(), records.end(), [](const ImageRecord& a, const ImageRecord& b) {
      return std::tie(a.path, a.hash.value) < std::tie(b.path, b.hash.value);
    });
  }
}

/// Drops the paths that no later choice or merge will name.
void drop_paths(Tally& tally, const Options& options, bool is_alone) {
  const KindGroup kinds(tally.totals.kinds, options);
  for (auto& [kind, paths] : tally.paths) {
    if (!kinds.has(kind)) continue;
    // For the warnings of mixed depths and of alpha.
    const size_t kept_alone = kind.type == kinds.kind().type && kind.alpha != Alpha::graded ? 0 : 1;
    const auto all = std::exchange(paths, {}).values();
    for (auto path = all.begin();
         path != all.end() && paths.values().size() < (is_alone ? kept_alone : paths_kept_among_several); ++path)
      paths.offer(*path);
  }
}

}  // namespace

DatasetLayout layout_of(const DatasetTally& tally, const Options& options, const std::vector<std::string>& sources,
                        bool is_part) {
  std::map<SeriesKey, Findings> found;
  for (const auto& [key, series] : tally.series) found.emplace_hint(found.end(), key, findings_of(series, options));
  const auto& descriptions = tally.descriptions.values();
  const bool finds_roles = options.layout == LayoutMode::automatic;
  return decide_layout(found,
                       {.description = descriptions.size() == 1 ? std::optional(*descriptions.begin()) : std::nullopt,
                        .sources = sources,
                        .finds_roles = finds_roles,
                        .has_channel_pattern = !options.channel_pattern.empty(),
                        .forbids_channels = options.color == ColorMode::gray || options.color == ColorMode::rgb,
                        .is_part = is_part,
                        .takes_all_splits = !finds_roles || names_files_or_splits(options, sources),
                        .keys = options.keys()});
}

DatasetTally tally_of(const Document& document) {
  DatasetTally tally = document.state->unsettled;
  if (tally.series.empty()) {
    for (const auto& [placement, series] : *document.state->settled)
      tally.series[{.given = {placement.assignment, placement.split}}] = series;
  }
  for (auto& [key, series] : tally.series) {
    for (const auto& [kind, totals] : series.totals.kinds) {
      if (series.paths[kind].values().empty())
        series.paths[kind].offer(
            fmt::format("({} in {})", count_of(totals.images, "image"), list_of(document.sources, 3)));
    }
  }
  return tally;
}

Document finalize(State state, const Options& options, std::vector<std::string> sources, Extent extent,
                  const OnSettled& on_settled) {
  const bool is_part = extent == Extent::part;
  const DatasetLayout layout = layout_of(state.unsettled, options, sources, is_part);
  if (!is_part && blends_labels(options) && are_labels_alone(state.unsettled, sources))
    state.settled_warnings.push_back(blended_labels_warning());
  const auto settled = std::make_shared<Settled>(settle(state.unsettled, layout, options, is_part));
  state.settled = settled;
  if (on_settled) on_settled(layout, state);

  if (!is_part) {
    state.settled_warnings.insert(state.settled_warnings.end(), layout.warnings.begin(), layout.warnings.end());
    state.unsettled.descriptions = {};
  }
  for (auto& [key, series] : state.unsettled.series) sort_records(series);
  for (auto& [placement, series] : *settled) sort_records(series);
  Document document = present(std::move(state), options, std::move(sources), extent);
  for (auto& [placement, series] : *settled) drop_paths(series, options, settled->size() == 1);
  return document;
}

}  // namespace pixstat::inline document
