#include "core/document/kind_group.hpp"

#include <algorithm>
#include <numeric>

#include "core/document/state.hpp"

namespace pixstat::inline document {
namespace {

uint64_t white_level(Kind kind) {
  if (kind.type == SampleType::uint8) return 255;
  return kind.white != 0 ? kind.white : 65535;
}

struct Candidate {
  Kind kind;
  uint64_t images = 0;
  std::vector<Kind> members;

  void add(Kind member, Kind counted, uint64_t count) {
    if (members.empty()) kind = counted.plain();
    if (counted.physical && counted.type != kind.type) kind.type = SampleType::float64;
    if (counted.family == Family::rgb) kind = {Family::rgb, 3, kind.type};
    images += count;
    members.push_back(member);
  }

  auto rank() const { return std::tuple(images, kind.channels, bytes_of(kind.type)); }
};

/// One graded image shows that the channel is a band, which may well be all 0 or saturated in the others. But it is
/// not worth leaving out more images than have it.
Kind settle_alpha(Kind doubtful, const TotalsByKind& kinds) {
  const Kind kept = doubtful.with_alpha_as_band();
  const Kind dropped = doubtful.without_alpha();
  if (kept == dropped) return doubtful;
  uint64_t graded = 0;
  uint64_t binary = 0;
  uint64_t unmarked = 0;
  uint64_t lacking = 0;
  for (const auto& [kind, totals] : kinds) {
    if (kind == kept) {
      unmarked += totals.images;
    } else if (kind.with_alpha_as_band() == kept) {
      (kind.alpha == Alpha::graded ? graded : binary) += totals.images;
    } else if (kind.without_alpha().channels == dropped.channels) {
      lacking += totals.images;
    }
  }
  return graded + unmarked >= lacking + (graded > 0 ? 0 : binary) ? kept : dropped;
}

Candidate choose(const TotalsByKind& kinds) {
  const auto joinable = [](Kind kind) {
    const SampleType type = kind.physical ? SampleType::float64 : kind.type;
    return kind.family == Family::bands ? Kind{kind.family, kind.channels, type, 0, kind.physical}
                                        : Kind{Family::gray, 1, type, 0, kind.physical};
  };
  std::map<Kind, Candidate> candidates;
  for (const auto& [kind, totals] : kinds) {
    const Kind counted = settle_alpha(kind, kinds);
    candidates[joinable(counted)].add(kind, counted, totals.images);
  }

  const auto shallow = candidates.find({Family::gray, 1, SampleType::uint8});
  const auto deep = candidates.find({Family::gray, 1, SampleType::uint16});
  if (shallow != candidates.end() && deep != candidates.end() && shallow->second.images >= deep->second.images) {
    for (const Kind kind : deep->second.members) shallow->second.add(kind, kind.without_alpha(), kinds.at(kind).images);
    candidates.erase(deep);
  }
  Candidate best;
  for (const auto& [key, candidate] : candidates) {
    if (candidate.rank() > best.rank()) best = candidate;
  }
  return best;
}

uint64_t sum_over_members(const KindGroup& group, const TotalsByKind& kinds, uint64_t KindTotals::*count) {
  uint64_t sum = 0;
  for (const auto& [kind, totals] : kinds) sum += group.has(kind) ? totals.*count : 0;
  return sum;
}

Channel round_channel(std::string name, const ChannelStats& stats, Real divisor) {
  Channel channel{std::move(name), stats.moments.count};
  const auto scaled = [&](Real value) { return static_cast<double>(value / divisor); };
  if (channel.count > 0) {
    channel.mean = scaled(stats.moments.mean());
    channel.std = scaled(square_root(stats.moments.variance()));
    channel.min = scaled(stats.min);
    channel.max = scaled(stats.max);
  }
  if (stats.image_std_count > 0) channel.mean_of_image_stds = scaled(stats.image_std_sum / stats.image_std_count);
  return channel;
}

}  // namespace

KindGroup::KindGroup(const TotalsByKind& kinds, const Options& options) {
  Candidate best = choose(kinds);
  kind_ = options.color == ColorMode::rgb ? Kind{Family::rgb, 3, best.kind.type} : best.kind;
  scale_ = options.scale.value_or(default_scale(kind_));
  members_ = std::move(best.members);
  if (std::ranges::all_of(members_, [&](Kind member) { return member.type == kind_.type || member.physical; })) return;
  common_white_ = 255;
  for (const Kind member : members_) {
    // Past this, a factor is rounded to a double, which no mix of the usual depths needs.
    if (common_white_ < uint64_t{1} << 36) common_white_ = std::lcm(common_white_, white_level(member));
  }
}

KindGroup::KindGroup(const Document& document) : KindGroup(document.state->counted.totals.kinds, document.options) {}

bool KindGroup::has(Kind kind) const {
  return std::find(members_.begin(), members_.end(), kind) != members_.end();
}

Kind KindGroup::counted_as(Kind member) const {
  return (member.channels == kind_.channels ? member.with_alpha_as_band() : member.without_alpha()).plain();
}

double KindGroup::factor(Kind member) const {
  return common_white_ == 0 ? 1 : static_cast<double>(common_white_) / static_cast<double>(white_level(member));
}

std::vector<Channel> KindGroup::channels(const TotalsByKind& kinds) const {
  std::vector<Channel> channels;
  for (size_t i = 0; i < kind_.channels; ++i) {
    ChannelStats joined;
    for (const Kind member : members_) {
      if (kinds.contains(member))
        joined.merge(kinds.at(member).channels.at(channel_of(member, i)).rescaled(factor(member)));
    }
    channels.push_back(round_channel(kind_.channel_name(i), joined, divisor()));
  }
  return channels;
}

uint64_t KindGroup::images(const TotalsByKind& kinds) const {
  return sum_over_members(*this, kinds, &KindTotals::images);
}

uint64_t KindGroup::frames(const TotalsByKind& kinds) const {
  return sum_over_members(*this, kinds, &KindTotals::frames);
}

double KindGroup::filled_share(const TotalsByKind& kinds) const {
  const uint64_t filled = sum_over_members(*this, kinds, &KindTotals::filled_samples);
  const uint64_t samples = sum_over_members(*this, kinds, &KindTotals::chunked_samples);
  return filled == 0 ? 0 : static_cast<double>(filled) / static_cast<double>(samples);
}

}  // namespace pixstat::inline document
