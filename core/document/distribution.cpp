#include "core/document/distribution.hpp"

#include <algorithm>
#include <cmath>

#include "core/document/state.hpp"

namespace pixstat::inline document {
namespace {

constexpr double max_bins = 256;

}  // namespace

Distribution::Distribution(const Document& document, size_t channel) : kinds_(document) {
  for (const Kind member : kinds_.members()) {
    const KindTotals& totals = document.state->counted.totals.kinds.at(member);
    const size_t index = KindGroup::channel_of(member, channel);
    const ChannelStats& stats = totals.channels.at(index);
    if (stats.moments.count == 0) continue;
    const Histogram& histogram = totals.extras.histograms.at(index);
    for (const auto& [value, count] : histogram.counts()) {
      // A rounded value may lie outside the true ones.
      values_.emplace_back(kinds_.scaled(member, std::clamp(value, stats.min, stats.max)), count);
    }
    error_ = std::max(error_, kinds_.scaled(member, histogram.wide().error_at(std::max(-stats.min, stats.max))));
  }
  std::sort(values_.begin(), values_.end());
  for (size_t i = 1; i < values_.size(); ++i) values_[i].second += values_[i - 1].second;
}

double Distribution::quantile(double share) const {
  const double rank = std::ceil(static_cast<double>(values_.back().second) * share);
  const auto is_short = [&](const auto& value) { return static_cast<double>(value.second) < rank; };
  return std::partition_point(values_.begin(), values_.end() - 1, is_short)->first;
}

double Distribution::linear_quantile(double share) const {
  const auto value_at = [&](uint64_t index) {
    const auto is_before = [&](const auto& value) { return value.second <= index; };
    return std::partition_point(values_.begin(), values_.end() - 1, is_before)->first;
  };
  const Real place = static_cast<Real>(values_.back().second - 1) * share;
  const auto index = static_cast<uint64_t>(place);
  return std::lerp(value_at(index), value_at(index + 1), static_cast<double>(place - index));
}

Moments Distribution::moments_of(const std::function<double(double)>& map) const {
  Moments moments;
  for (const auto& [value, up_to] : values_) {
    const uint64_t count = up_to - moments.count;
    moments.merge({count, static_cast<Real>(map(value)) * count});
  }
  return moments;
}

double Distribution::smallest_gap() const {
  double gap = HUGE_VAL;
  for (size_t i = 1; i < values_.size(); ++i) {
    if (values_[i].first > values_[i - 1].first) gap = std::min(gap, values_[i].first - values_[i - 1].first);
  }
  const double size = std::max(-values_.front().first, values_.back().first);
  return gap == HUGE_VAL ? 1 / kinds_.scale() : std::max(gap, size * 0x1p-52);
}

Distribution::Bins Distribution::bins() const {
  if (empty()) return {};
  const SampleType type = kinds_.kind().type;
  const bool is_whole = with_sample_type(type, []<class T>(T) { return std::is_integral_v<T>; });
  const double min = type == SampleType::uint8 ? 0 : values_.front().first;
  const double max = type == SampleType::uint8 ? 255 / kinds_.scale() : values_.back().first;
  // A bin takes a whole number of the steps between keys, or some would hold one key more than their neighbours.
  const double unit = std::max(error_, is_whole ? 1 / kinds_.scale() : smallest_gap());
  const double steps = std::round(max / unit - min / unit) + 1;
  const double per_bin = std::ceil(steps / max_bins);
  const double count = std::ceil(steps / per_bin);
  Bins bins{min, per_bin * unit};
  bins.counts.resize(static_cast<size_t>(count >= 1 && count <= max_bins ? count : 1));
  const double slack = unit / 1024;  // A key on a bin's edge belongs to it, however it was rounded.
  uint64_t before = 0;
  for (const auto& [value, up_to] : values_) {
    const double place = value / bins.width - (bins.start - slack) / bins.width;
    const auto last = static_cast<double>(bins.counts.size() - 1);
    bins.counts[static_cast<size_t>(place > 0 ? std::min(place, last) : 0)] += up_to - std::exchange(before, up_to);
  }
  return bins;
}

double Distribution::distance_to(const Distribution& other) const {
  // The area between the two cumulative distributions.
  const auto share_before = [](const auto& values, size_t index) {
    return index == 0 ? 0 : static_cast<double>(values[index - 1].second) / static_cast<double>(values.back().second);
  };
  double area = 0;
  double at = std::min(values_.front().first, other.values_.front().first);
  for (size_t a = 0, b = 0; a < values_.size() || b < other.values_.size();) {
    const bool is_ours =
        b == other.values_.size() || (a < values_.size() && values_[a].first <= other.values_[b].first);
    const double next = is_ours ? values_[a].first : other.values_[b].first;
    area += std::abs(share_before(values_, a) - share_before(other.values_, b)) * (next - at);
    at = next;
    ++(is_ours ? a : b);
  }
  return area;
}

}  // namespace pixstat::inline document
