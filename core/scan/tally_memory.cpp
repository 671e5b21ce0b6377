#include "core/scan/tally_memory.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pixstat::inline scanning {
namespace {

// The peaks of the sums, their JSON values and their text together, as measured.
constexpr uint64_t group_bytes = 3000;
constexpr uint64_t group_channel_bytes = 1000;
constexpr uint64_t image_record_bytes = 470;

constexpr size_t outcomes_between_claims = 64;

}  // namespace

void TallyMemory::follow(const DatasetTally& tally, const Outcome& outcome) {
  const bool is_container = std::holds_alternative<std::unique_ptr<DatasetTally>>(outcome.result);
  // Each look goes through all series.
  if (++outcomes_ < (is_container ? 1 : outcomes_between_claims) + tally.series.size() / 4) return;
  outcomes_ = 0;
  uint64_t groups = 0;
  uint64_t group_channels = 0;
  uint64_t images = 0;
  for (const auto& [key, series] : tally.series) {
    groups += series.totals.groups.size();
    // A group has a kind only if one of its images has.
    for (const auto& [kind, totals] : series.totals.kinds)
      group_channels += std::min<uint64_t>(series.totals.groups.size(), totals.images) * kind.channels;
    for (const auto& [kind, records] : series.totals.images) images += records.size();
  }
  if (groups > 0) {
    groups_.resize(
        groups * group_bytes + group_channels * group_channel_bytes,
        fmt::format("the first {}", count_of(groups, "group")),
        "give the option group_by a smaller depth or a column with fewer values, or scan fewer folders at once");
  }
  if (images > 0) {
    images_.resize(images * image_record_bytes, fmt::format("the records of {}", count_of(images, "image")),
                   "leave out the audit, or take a sample");
  }
}

}  // namespace pixstat::inline scanning
