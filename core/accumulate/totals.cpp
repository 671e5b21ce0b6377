#include "core/accumulate/totals.hpp"

#include "core/base/advice.hpp"
#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline accumulate {

void OptionalStats::merge(const OptionalStats& other) {
  if (histograms.empty()) histograms.resize(other.histograms.size());
  for (size_t i = 0; i < other.histograms.size(); ++i) histograms.at(i).merge(other.histograms[i]);
  comoments.merge(other.comoments);
  suspicions.merge(other.suspicions);
  if (clipped.empty()) clipped.resize(other.clipped.size());
  for (size_t i = 0; i < other.clipped.size(); ++i) {
    clipped.at(i).low += other.clipped[i].low;
    clipped.at(i).high += other.clipped[i].high;
  }
}

void KindTotals::merge(const KindTotals& other) {
  merge_without_extras(other);
  extras.merge(other.extras);
}

void KindTotals::merge_without_extras(const KindTotals& other) {
  images += other.images;
  frames += other.frames;
  clips += other.clips;
  volumes += other.volumes;
  slices += other.slices;
  chunked_samples += other.chunked_samples;
  filled_samples += other.filled_samples;
  fingerprint += other.fingerprint;
  channels.resize(other.channels.size());
  for (size_t i = 0; i < channels.size(); ++i) channels[i].merge(other.channels[i]);
}

TotalsByKind& Totals::group(std::string_view name) {
  if (const auto found = groups.find(name); found != groups.end()) return found->second;
  // Names that the JSON will not tell apart are one group.
  if (const std::string written = as_utf8(name); written != name) return group(written);
  if (groups.size() == limits::groups) {
    throw Error(
        Failure::data,
        "there are more than " + count_of(limits::groups, "group") + "; give the option group_by a smaller depth",
        {without_option("group_by")});
  }
  return groups[std::string(name)];
}

void Totals::merge(const Totals& other) {
  for (const auto& [kind, totals] : other.kinds) kinds[kind].merge(totals);
  for (const auto& [name, by_kind] : other.groups) {
    for (const auto& [kind, totals] : by_kind) group(name)[kind].merge(totals);
  }
  for (const auto& [kind, records] : other.images)
    images[kind].insert(images[kind].end(), records.begin(), records.end());
}

}  // namespace pixstat::inline accumulate
