#include "core/manifest/unit_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/packing.hpp"
#include "core/document/kind_group.hpp"

namespace pixstat::inline manifest {
namespace {

struct LoggedUnit {
  /// With stored values.
  ManifestRow row;
  SeriesKey key;
  Kind kind;

  static auto fields(auto& self) { return std::tie(self.row, self.key, self.kind); }
};

void log_unit(const FilePath& file, ManifestRow row, Kind kind, const TallyOptions& options, DatasetTally& tally) {
  row.path = file.path;
  if (row.status != UnitStatus::skipped) row.group = group_of(file, options);
  tally.units.add(packed(row, file.place.key, kind), options.spool);
}

void move_to_channel(size_t index, size_t count, ManifestRow& row) {
  for (auto* const values : {&row.means, &row.stds}) {
    values->resize(count, NAN);
    std::swap(values->front(), values->at(index));
  }
  if (count > 1) row.hashes.perceptual = {};  // A sample's channels look alike.
}

void settle(LoggedUnit& unit, const DatasetLayout& layout, const KindGroup& kinds) {
  ManifestRow& row = unit.row;
  if (row.width > 0) row.mode = unit.kind.plain().text();
  if (row.status == UnitStatus::skipped) return;
  if (!layout.counted.contains(unit.key)) {
    const auto role = layout.left_out.find(unit.key.marker);
    row.reason = row.series = name_of(role != layout.left_out.end() ? role->second : Role::auxiliary);
    row.status = UnitStatus::left_out;
    return;
  }
  const auto& tokens = layout.channel_tokens;
  const auto channel = static_cast<size_t>(std::ranges::find(tokens, unit.key.channel) - tokens.begin());
  row.series = channel < tokens.size() ? "channel " + layout.channel_names.at(channel) : "images";
  if (row.status != UnitStatus::used) return;
  if (channel < tokens.size() && unit.kind.channels == 1) {
    unit.kind = as_bands(unit.kind, tokens.size());
    move_to_channel(channel, tokens.size(), row);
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

Manifest::Rows settled_rows(SpooledLog log, const DatasetLayout& layout, const KindGroup& kinds) {
  return [log = std::move(log), layout, kinds](const Manifest::TakeRow& take) {
    log.read([&](std::string_view piece) {
      while (!piece.empty()) {
        auto unit = unpacked<LoggedUnit>(piece);
        settle(unit, layout, kinds);
        if (unit.row.status != UnitStatus::used) unit.row.means = unit.row.stds = {};
        take(unit.row);
      }
    });
  };
}

}  // namespace pixstat::inline manifest
