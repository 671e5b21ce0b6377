#include "core/document/inputs.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/arrays.hpp"
#include "core/document/choice.hpp"
#include "core/document/classes.hpp"
#include "core/document/kind_warnings.hpp"

namespace pixstat::inline document {
namespace {

/// The most files that one of its channels has. 0 unless its channels are files.
uint64_t samples_in(const Settled& settled, const std::string& input, std::string_view split, bool is_listing) {
  std::map<std::string_view, uint64_t> files;
  for (const auto& [placement, tally] : settled) {
    const Assignment& assignment = placement.assignment;
    if (assignment.input != input || assignment.channel.empty() || !is_in_split(placement.split, split)) continue;
    for (const auto& [kind, totals] : tally.totals.kinds) files[assignment.channel] += is_listing ? 0 : totals.images;
    files[assignment.channel] += is_listing ? tally.evidence.files : 0;
  }
  uint64_t most = 0;
  for (const auto& [channel, count] : files) most = std::max(most, count);
  return most;
}

UnitCounts counts_of(const Tally& tally, const KindGroup& kinds, bool is_listing) {
  UnitCounts counts{.failed = tally.failed};
  for (const auto& [kind, totals] : tally.totals.kinds) {
    (kinds.has(kind) ? counts.used : counts.failed) += totals.images;
    if (!kinds.has(kind)) continue;
    counts.volumes += totals.volumes;
    counts.slices += totals.slices;
    counts.clips += totals.clips;
    counts.frames += totals.frames;
  }
  if (!is_listing) return counts;
  // The files that were not decoded are taken to be like those that were.
  const uint64_t files = tally.evidence.files;
  const auto of_all = [&](uint64_t some) { return some > 0 && some == counts.used ? files : 0; };
  return {.used = files, .volumes = of_all(counts.volumes), .clips = of_all(counts.clips)};
}

Input numbers_of(const Settled& settled, const std::string& name, std::string_view split, const Options& options,
                 bool is_listing) {
  const Tally tally = joined(settled, name, split, options);
  const KindGroup kinds(tally.totals.kinds, options);
  const auto& patterns = tally.evidence.patterns.values();
  Input input{name,
              {patterns.begin(), patterns.end()},
              named_channels(tally, kinds),
              kinds.scale(),
              kinds.kind().type,
              counts_of(tally, kinds, is_listing)};
  input.images.samples = samples_in(settled, name, split, is_listing);
  for (const Kind member : kinds.members()) input.fingerprint += tally.totals.kinds.at(member).fingerprint;
  if (options.sample > 0)
    input.sampling = tally.sample.estimate(kinds, input.channels, input.images.used + input.images.failed);
  for (Channel& channel : input.channels) channel = is_listing ? Channel{channel.name} : channel;
  return input;
}

std::optional<Variable> variable_of(const SeriesEvidence& evidence) {
  const auto& known = evidence.variable.values();
  return known.empty() ? std::nullopt : std::optional(*known.begin());
}

/// The folder that holds a series and nothing else, or else its patterns.
std::string place_of(const SeriesEvidence& evidence) {
  std::vector<std::string> places(evidence.patterns.values().begin(), evidence.patterns.values().end());
  const auto is_folder = [](const std::string& glob) { return glob == "*" || glob.ends_with("/*"); };
  const std::string inside = evidence.folder + '/';
  if (places.empty() ||
      (places.size() == 1 && is_folder(places[0]) && ::fnmatch(places[0].c_str(), inside.c_str(), 0) == 0))
    return evidence.folder;
  for (std::string& place : places) {
    // Several sorts of labels may share the folder by which people know them.
    if (!is_folder(place) && folder_of(place).empty() && is_label_name(evidence.folder)) place.insert(0, inside);
    place.resize(is_folder(place) ? std::max<size_t>(place.size(), 2) - 2 : place.size());
  }
  return list_of(places, 3);
}

}  // namespace

std::vector<Channel> named_channels(const Tally& tally, const KindGroup& kinds) {
  std::vector<Channel> channels = kinds.channels(tally.totals.kinds);
  const ChannelNames names = channel_names_in(tally, kinds);
  if (names.values().size() != 1 || names.values().begin()->size() != channels.size()) return channels;
  for (size_t i = 0; i < channels.size(); ++i) channels[i].name = (*names.values().begin())[i];
  return channels;
}

std::vector<Input> inputs_of(const State& state, const Options& options, bool is_listing) {
  const Settled& settled = *state.settled;
  std::vector<std::string> names = input_names(settled, options.split);
  if (names.empty()) names.emplace_back(lone_input);
  std::vector<Input> inputs;
  for (const std::string& name : names) {
    const Options own = options_of_input(state, options, name);
    Input& input = inputs.emplace_back(numbers_of(settled, name, options.split, own, is_listing));
    for (const std::string& split : split_names_in(settled)) {
      if (std::ranges::count(input_names(settled, split), name) == 0) continue;
      Input part = numbers_of(settled, name, split, own, is_listing);
      input.splits.push_back({split, std::move(part.channels), part.images});
    }
  }
  return inputs;
}

std::vector<Series> all_series_of(const State& state, const Options& options) {
  std::vector<Assignment> assignments;
  for (const auto& [placement, tally] : *state.settled) {
    const Assignment& one = placement.assignment;
    const auto is_same = [&](const Assignment& other) {
      return std::tie(one.input, one.role, one.series) == std::tie(other.input, other.role, other.series);
    };
    if (tally.evidence.files > 0 && std::ranges::none_of(assignments, is_same)) assignments.push_back(one);
  }
  std::ranges::stable_sort(assignments, {},
                           [](const Assignment& one) { return std::pair(!one.is_counted(), one.order); });

  std::vector<Series> all;
  for (const Assignment& assignment : assignments) {
    const Tally tally = joined_series(*state.settled, assignment, options.split);
    const SeriesEvidence whole = joined_series(*state.settled, assignment, "all").evidence;
    const KindGroup kinds(tally.totals.kinds, options_of_input(state, options, assignment.input));
    std::set<Kind> plain_kinds;
    for (const auto& [kind, count] : whole.kinds) plain_kinds.insert(kind.plain());
    all.push_back({.role = assignment.role,
                   .place = place_of(tally.evidence.files > 0 ? tally.evidence : whole),
                   .channel = assignment.channel,
                   .images = tally.evidence.files,
                   .kinds = {plain_kinds.begin(), plain_kinds.end()},
                   .name = assignment.series,
                   .patterns = {whole.patterns.values().begin(), whole.patterns.values().end()},
                   .input = assignment.input,
                   .channels = kinds.members().empty() ? std::vector<Channel>() : named_channels(tally, kinds),
                   .scale = kinds.scale(),
                   .variable = variable_of(whole)});
    if (assignment.role != Role::labels || !blends_labels(options)) continue;
    for (Channel& channel : all.back().channels) channel = {channel.name, channel.count};
  }
  return all;
}

}  // namespace pixstat::inline document
