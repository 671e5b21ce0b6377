#include "core/manifest/unit_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/packing.hpp"
#include "core/conventions/splits.hpp"
#include "core/document/choice.hpp"

namespace pixstat::inline manifest {
namespace {

struct LoggedUnit {
  /// With stored values.
  ManifestRow row;
  SeriesKey key;
  Kind kind;
  size_t named_at = 0;

  static auto fields(auto& self) { return std::tie(self.row, self.key, self.kind, self.named_at); }
};

void log_unit(const FilePath& file, ManifestRow row, Kind kind, const TallyOptions& options, DatasetTally& tally) {
  row.path = file.path;
  if (row.status != UnitStatus::skipped) row.group = group_of(file, options);
  tally.units.add(packed(row, file.place.key, kind, file.place.named_at), options.spool);
}

void move_to_channel(size_t index, size_t count, ManifestRow& row) {
  for (auto* const values : {&row.means, &row.stds}) {
    values->resize(count, NAN);
    std::swap(values->front(), values->at(index));
  }
  row.counts.assign(count, uint64_t{row.counts.front()});
}

/// How the images of one series are counted, in whichever split.
struct SeriesView {
  KindGroup kinds;
  /// Its place among its input's channels, and their number. 0 unless it is a channel.
  size_t channel = 0;
  size_t channels = 0;
  std::string name;
  bool is_chosen = false;
};

std::map<Assignment, SeriesView> views_of(const State& state, const Options& options) {
  const Settled& settled = *state.settled;
  std::map<Assignment, SeriesView> views;
  for (const auto& [placement, tally] : settled) {
    const Assignment& series = placement.assignment;
    const bool is_asked_for = !options.input.empty() && is_named(series, options.input, settled);
    if (!(series.is_counted() || is_asked_for) || views.contains(series)) continue;
    const std::string& input = series.is_counted() ? series.input : series.series;
    const Options own = options_of_input(state, options, input);
    const std::vector<std::string> names = channel_files_of(settled, input);
    const Tally all = joined(settled, input, all_splits, own);
    views.emplace(series, SeriesView{KindGroup(all.totals.kinds, own),
                                     static_cast<size_t>(std::ranges::find(names, series.channel) - names.begin()),
                                     series.channel.empty() ? 0 : names.size(),
                                     series.channel.empty() ? series.series : "channel " + series.channel,
                                     options.input.empty() || is_asked_for});
  }
  return views;
}

void settle_values(LoggedUnit& unit, const SeriesView& view) {
  ManifestRow& row = unit.row;
  const KindGroup& kinds = view.kinds;
  if (view.channels > 0 && unit.kind.channels == 1) {
    unit.kind = as_bands(unit.kind, view.channels);
    unit.kind.physical = std::ranges::any_of(kinds.members(), &Kind::physical);  // As channels of several types are.
    move_to_channel(view.channel, view.channels, row);
  }
  if (!kinds.has(unit.kind)) {
    row.status = UnitStatus::failed;
    row.reason = name_of(ProblemKind::mismatch);
    row.detail = fmt::format("it is {}, and the dataset is {}", row.mode, kinds.kind().text());
    return;
  }
  if (unit.kind.alpha != Alpha::none) row.mode = kinds.counted_as(unit.kind).text();
  for (auto* const values : {&row.means, &row.stds}) {
    values->resize(kinds.kind().channels, double{values->front()});  // Copies gray, and drops alpha.
    for (double& value : *values) value = kinds.scaled(unit.kind, value);
  }
}

}  // namespace

void log_image(const FilePath& file, const UnitStats& image, const TallyOptions& options, DatasetTally& tally) {
  ManifestRow row{
      .width = image.width, .height = image.height, .bytes_hash = image.totals.fingerprint, .hashes = image.hashes};
  for (const ChannelStats& channel : image.totals.channels) {
    const Moments& moments = channel.moments;
    row.counts.push_back(moments.count);
    row.means.push_back(moments.count > 0 ? static_cast<double>(moments.mean()) : NAN);
    row.stds.push_back(moments.count > 0 ? std::sqrt(static_cast<double>(moments.variance())) : NAN);
  }
  const auto varies = [](double std) { return std > 0; };
  if (std::ranges::none_of(row.stds, varies) && std::ranges::count(row.stds, 0.0) > 0) row.reason = blank_reason;
  log_unit(file, std::move(row), image.kind, options, tally);
}

void log_other(const FilePath& file, ManifestRow row, const TallyOptions& options, DatasetTally& tally) {
  log_unit(file, std::move(row), {}, options, tally);
}

Manifest::Rows settled_rows(SpooledLog log, const DatasetLayout& layout, const State& state, const Options& options,
                            const SeriesNamer& namer) {
  const auto settle = [layout, views = views_of(state, options), split = options.split, namer](LoggedUnit& unit) {
    ManifestRow& row = unit.row;
    if (row.width > 0) row.mode = unit.kind.plain().text();
    const Placed* const placed = row.status != UnitStatus::skipped ? layout.placed.find(unit.key) : nullptr;
    if (placed == nullptr) return;
    const std::string_view path = std::string_view(row.path).substr(unit.named_at);
    row.input = placed->assignment.input;
    row.split = placed->split.name;
    row.sample = placed->samples.name(path, namer.stem_of(path, placed->assignment.role));
    const auto view = views.find(placed->assignment);
    if (view == views.end()) {
      row.reason = row.series = name_of(placed->assignment.role);
      row.status = UnitStatus::left_out;
      return;
    }
    row.series = view->second.name;
    row.is_chosen = view->second.is_chosen && is_in_split(placed->split, split);
    if (row.status == UnitStatus::used) settle_values(unit, view->second);
  };
  return [log = std::move(log), settle](const Manifest::TakeRow& take) {
    log.read([&](std::string_view piece) {
      while (!piece.empty()) {
        auto unit = unpacked<LoggedUnit>(piece);
        settle(unit);
        if (unit.row.status != UnitStatus::used) unit.row.means = unit.row.stds = {};
        take(unit.row);
      }
    });
  };
}

}  // namespace pixstat::inline manifest
