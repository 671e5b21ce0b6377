#include "core/stats/moments.hpp"

#include <algorithm>
#include <cmath>

namespace pixstat::inline stats {

// Chan, Golub and LeVeque (1979): M2 = M2a + M2b + (mean_b - mean_a)^2 na nb / (na + nb). Here it is multiplied out,
// since binary128 divides slowly.
void Moments::merge(const Moments& other) {
  if (other.count == 0) return;
  if (count == 0) {
    *this = other;
    return;
  }
  const Real na = count;
  const Real nb = other.count;
  const Real shift = other.sum * na - sum * nb;
  m2 += other.m2 + shift * shift / (na * nb * (count + other.count));
  sum += other.sum;
  count += other.count;
}

void ChannelStats::merge(const ChannelStats& other) {
  moments.merge(other.moments);
  min = std::min(min, other.min);
  max = std::max(max, other.max);
  image_std_sum += other.image_std_sum;
  image_std_count += other.image_std_count;
}

void ChannelStats::close_image() {
  if (moments.count < 2) return;
  // The root is taken in double. That is fast, and binary128 adds doubles of similar size exactly, in any order.
  const Real variance = moments.m2 / (moments.count - 1);
  const auto rounded = static_cast<double>(variance);
  image_std_sum = std::isnormal(rounded) ? std::sqrt(rounded) : square_root(variance);
  image_std_count = 1;
}

ChannelStats ChannelStats::rescaled(double slope, double intercept) const {
  if (moments.count == 0) return *this;
  const auto [low, high] = std::minmax({min * slope + intercept, max * slope + intercept});
  return {
      {moments.count, moments.sum * slope + static_cast<Real>(intercept) * moments.count, moments.m2 * slope * slope},
      low,
      high,
      image_std_sum * std::abs(slope),
      image_std_count};
}

}  // namespace pixstat::inline stats
