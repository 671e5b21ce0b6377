#include "core/document/sample_estimate.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace pixstat {

void Sample::pass_over(uint64_t hash, uint64_t wanted) {
  ++passed_over_;
  wanted_ = wanted;
  hashes_.push_back(hash);
  trim();
}

void Sample::trim() {
  if (hashes_.size() / 2 <= wanted_) return;
  std::nth_element(hashes_.begin(), hashes_.begin() + static_cast<ptrdiff_t>(wanted_), hashes_.end());
  hashes_.resize(wanted_);
}

void Sample::add(Kind kind, const KindTotals& image) {
  for (const ChannelStats& channel : image.channels) images_[kind].push_back(channel.moments);
}

void Sample::merge(const Sample& other) {
  passed_over_ += other.passed_over_;
  wanted_ = std::max(wanted_, other.wanted_);
  hashes_.insert(hashes_.end(), other.hashes_.begin(), other.hashes_.end());
  trim();
  for (const auto& [kind, moments] : other.images_)
    images_[kind].insert(images_[kind].end(), moments.begin(), moments.end());
}

uint64_t Sample::threshold() const {
  if (hashes_.size() < wanted_ || wanted_ == 0) return std::numeric_limits<uint64_t>::max();
  std::vector<uint64_t> sorted = hashes_;
  std::sort(sorted.begin(), sorted.end());
  return sorted[wanted_ - 1];
}

// The mean and the variance are each a ratio of two sums over images, R = sum(y) / sum(n), where n counts an image's
// values. Of m images, its variance is about (1 - f) m / (m - 1) sum((y - R n)^2) / sum(n)^2, with f the share that was
// drawn (Cochran, Sampling Techniques). The std's error is the variance's over twice the std.
Sampling Sample::estimate(const KindGroup& mix, const Document& document, uint64_t drawn) const {
  Sampling sampling{.population = drawn + passed_over_};
  const double undrawn = static_cast<double>(passed_over_) / static_cast<double>(sampling.population);
  for (size_t index = 0; index < document.channels.size(); ++index) {
    const Channel& channel = document.channels[index];
    sampling.mean_error.emplace_back();
    sampling.std_error.emplace_back();
    if (!channel.mean) continue;
    const Real variance = static_cast<Real>(*channel.std) * *channel.std;
    double images = 0;
    Real mean_squares = 0;
    Real variance_squares = 0;
    for (const Kind member : mix.members()) {
      const std::vector<Moments>& all = images_.at(member);
      const Real unit = mix.factor(member) / mix.divisor();
      for (size_t at = KindGroup::channel_of(member, index); at < all.size(); at += member.channels) {
        const Moments& image = all[at];
        if (image.count == 0) continue;  // As under an empty mask. It tells nothing of the spread.
        ++images;
        const Real shift = image.mean() * unit - *channel.mean;
        const Real excess = image.m2 * unit * unit + (shift * shift - variance) * image.count;
        mean_squares += shift * image.count * shift * image.count;
        variance_squares += excess * excess;
      }
    }
    if (passed_over_ > 0 && images < 2) continue;
    const double spread = passed_over_ == 0 ? 0
                                            : quantile(boost::math::students_t(images - 1), 0.975) *
                                                  std::sqrt(undrawn * images / (images - 1));
    const auto error = [&](Real squares) { return spread * square_root(squares) / channel.count; };
    sampling.mean_error.back() = static_cast<double>(error(mean_squares));
    sampling.std_error.back() = variance > 0 ? static_cast<double>(error(variance_squares) / (2 * *channel.std)) : 0;
  }
  return sampling;
}

}  // namespace pixstat
