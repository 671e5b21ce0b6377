#include "core/accumulate/kind_group.hpp"

#include <algorithm>

namespace pixstat {
namespace {

/// 65535 / 255.
constexpr double sixteen_to_eight_bits = 257;

struct Candidate {
  Kind kind;
  uint64_t images = 0;
  std::vector<Kind> members;

  void add(Kind member, uint64_t count) {
    if (members.empty()) kind = member;
    if (member.family == Family::rgb) kind = {Family::rgb, 3, kind.type};
    images += count;
    members.push_back(member);
  }

  auto rank() const { return std::tuple(images, kind.channels, bytes_of(kind.type)); }
};

Candidate choose(const TotalsByKind& kinds) {
  const auto as_gray = [](Kind kind) { return kind.family == Family::rgb ? Kind{Family::gray, 1, kind.type} : kind; };
  std::map<Kind, Candidate> candidates;
  for (const auto& [kind, totals] : kinds) candidates[as_gray(kind)].add(kind, totals.images);

  const auto shallow = candidates.find({Family::gray, 1, SampleType::uint8});
  const auto deep = candidates.find({Family::gray, 1, SampleType::uint16});
  if (shallow != candidates.end() && deep != candidates.end() && shallow->second.images >= deep->second.images) {
    for (const Kind kind : deep->second.members) shallow->second.add(kind, kinds.at(kind).images);
    candidates.erase(deep);
  }
  Candidate best;
  for (const auto& [key, candidate] : candidates) {
    if (candidate.rank() > best.rank()) best = candidate;
  }
  return best;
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
  scale_ = options.scale.value_or(kind_.type == SampleType::uint8 ? 255 : 1);
  members_ = std::move(best.members);
  joins_depths_ = std::any_of(members_.begin(), members_.end(), [&](Kind member) { return member.type != kind_.type; });
}

bool KindGroup::has(Kind kind) const {
  return std::find(members_.begin(), members_.end(), kind) != members_.end();
}

double KindGroup::factor(Kind member) const {
  return joins_depths_ && member.type == kind_.type ? sixteen_to_eight_bits : 1;
}

std::vector<Channel> KindGroup::channels(const TotalsByKind& kinds) const {
  std::vector<Channel> channels;
  for (size_t i = 0; i < kind_.channels; ++i) {
    ChannelStats joined;
    for (const Kind member : members_) {
      if (kinds.contains(member))
        joined.merge(kinds.at(member).channels.at(channel_of(member, i)).times(factor(member)));
    }
    channels.push_back(round_channel(kind_.channel_name(i), joined, divisor()));
  }
  return channels;
}

uint64_t KindGroup::images(const TotalsByKind& kinds) const {
  uint64_t images = 0;
  for (const auto& [kind, totals] : kinds) images += has(kind) ? totals.images : 0;
  return images;
}

}  // namespace pixstat
