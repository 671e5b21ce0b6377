#include "core/document/parts.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/packing.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline document {
namespace {

PartSet own_part(const Document& document) {
  const Shard shard = document.options.shard.value_or(Shard());
  Fingerprint decoded;
  const State& state = *document.state;
  const auto add = [&](const Tally& tally) {
    for (const auto& [kind, totals] : tally.totals.kinds) decoded += totals.fingerprint;
  };
  for (const auto& [key, series] : state.unsettled.series) add(series);
  for (const auto& [placement, series] : *state.settled) {
    if (state.unsettled.series.empty()) add(series);
  }
  Json picks = options_to_json(picks_of(document.options), OptionScope::document);
  if (state.listed) picks["listed"] = state.listed->text();
  if (state.is_upload && shard.count > 1) picks["upload"] = true;  // It is shared out as one archive.
  if (!document.options.mask.empty()) picks["mask"] = document.options.mask;
  return {document.sources, picks.dump(), shard.count, {{shard.index, decoded}}, state.is_upload, state.sharing};
}

Fingerprint total_of(const PartSet& set) {
  Fingerprint total;
  for (const auto& [index, fingerprint] : set.shards) total += fingerprint;
  return total;
}

/// Streams have no name to tell them apart by. Their shards are taken to be of one stream.
bool is_nameless(const std::string& source, const PartSet& set) {
  return source == "-" || source == memory_label || (source == upload_label && set.is_upload);
}

/// Equal for the shards of one scan, however its sources were spelt.
std::string scan_key(const PartSet& set) {
  std::vector<std::string> sources;
  for (const std::string& source : set.sources) sources.push_back(normal_path(source + '/'));
  std::sort(sources.begin(), sources.end());
  const auto is_stream = [&](const std::string& source) { return is_nameless(source, set); };
  if (set.shard_count == 1 && std::ranges::any_of(set.sources, is_stream))
    return packed(sources, set.picks, set.shards);
  return packed(sources, set.picks);
}

std::string name_of(const PartSet& set) {
  return printable(list_of(set.sources, 3) + (set.picks == "{}" ? "" : " with " + set.picks));
}

Error counted_twice(const std::string& first, const std::string& second, const std::string& what) {
  if (first == second)
    return {Failure::data, fmt::format("{} is given twice, so its images would be counted twice", first)};
  return {Failure::data, fmt::format("{} and {} both hold {}, which would be counted twice", first, second, what)};
}

}  // namespace

Options picks_of(const Options& options) {
  return in_plain_form(
      select_options(options, [](const OptionSpec& spec) { return spec.effect == Effect::selection; }));
}

void Parts::add(const Document& document, const std::string& label) {
  if (document.state->parts.empty()) add(own_part(document), label);
  Fingerprint total;
  size_t filled = 0;
  for (const PartSet& set : document.state->parts) {
    add(set, label);
    total += total_of(set);
    filled += total_of(set) == Fingerprint() ? 0 : 1;
  }
  if (filled > 1) claim_images(total, "", label);
}

void Parts::claim_sources(const PartSet& set, const std::string& scan, const std::string& label) {
  for (const std::string& source : set.sources) {
    if (is_nameless(source, set)) continue;
    const std::string key = packed(normal_path(source + '/'), set.picks);
    const auto& [first_scan, earlier] = sources_.try_emplace(key, scan, label).first->second;
    if (scan != first_scan) throw counted_twice(earlier, label, printable(source));
  }
}

void Parts::claim_images(Fingerprint fingerprint, const std::string& scan, const std::string& label) {
  if (fingerprint == Fingerprint()) return;
  const auto [first, is_new] = fingerprints_.try_emplace(fingerprint.value, scan, label);
  // Two shards of one scan are other files even so, which the whole scan counts too.
  if (is_new || (!scan.empty() && scan == first->second.first)) return;
  throw counted_twice(first->second.second, label, "the same images, by their fingerprint");
}

void Parts::add(const PartSet& set, const std::string& label) {
  const std::string scan = scan_key(set);
  Seen& seen = scans_.try_emplace(scan, Seen{{set.sources, set.picks, set.shard_count, {}, set.is_upload, set.sharing}})
                   .first->second;
  seen.set.sources = std::min(seen.set.sources, set.sources);
  if (seen.labels.empty()) claim_sources(set, scan, label);
  const std::string& first_label = seen.labels.empty() ? label : seen.labels.begin()->second;
  if (seen.set.shard_count != set.shard_count) {
    const auto cut = [](uint64_t count) { return count == 1 ? "whole" : "in " + count_of(count, "shard"); };
    throw Error(Failure::data,
                fmt::format("{} has {} {}, and {} has it {}; they overlap, so use one N throughout", first_label,
                            name_of(set), cut(seen.set.shard_count), label, cut(set.shard_count)));
  }
  if (set.shard_count > 1 && seen.set.sharing != set.sharing) {
    throw Error(Failure::data, fmt::format("{} and {} are from versions of pixstat that divide {} among shards by "
                                           "different rules; scan the shards again with one version",
                                           first_label, label, name_of(set)));
  }
  for (const auto& [index, fingerprint] : set.shards) {
    if (const auto [earlier, is_new] = seen.labels.emplace(index, label); !is_new) {
      const std::string shard =
          set.shard_count == 1 ? "" : fmt::format("shard {} of ", Shard{index, set.shard_count}.text());
      throw counted_twice(earlier->second, label, shard + name_of(set));
    }
    seen.set.shards[index] = fingerprint;
    claim_images(fingerprint, scan, label);
  }
}

std::string Parts::missing() const {
  std::vector<std::string> gaps;
  for (const auto& [key, seen] : scans_) {
    const PartSet& set = seen.set;
    std::vector<std::string> indices;
    for (uint64_t index = 0; index < set.shard_count && set.shards.size() < set.shard_count; ++index) {
      if (!set.shards.contains(index)) indices.push_back(Shard{index, set.shard_count}.text());
    }
    if (indices.empty()) continue;
    gaps.push_back(fmt::format("shard{} {} of {}", indices.size() > 1 ? "s" : "", list_of(indices), name_of(set)));
    if (gaps.size() == 3) break;
  }
  return gaps.empty() ? "" : list_of(gaps);
}

std::vector<PartSet> Parts::sets() const {
  std::vector<PartSet> sets;
  std::map<Uint128, const Seen*> by_total;
  for (const auto& [key, seen] : scans_) {
    const Fingerprint total = total_of(seen.set);
    if (const auto [earlier, is_new] = by_total.emplace(total.value, &seen); !is_new && total != Fingerprint()) {
      throw counted_twice(name_of(earlier->second->set), name_of(seen.set), "the same images, by their fingerprint");
    }
    sets.push_back(seen.set);
  }
  return sets;
}

}  // namespace pixstat::inline document
