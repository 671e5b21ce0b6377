#include "core/stats/suspicions.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>

#include "core/image/color.hpp"

namespace pixstat::inline stats {
namespace {

/// Each map keeps the keys that come first in a fixed order, so the order of merging cannot change them.
constexpr size_t max_suspects = 16;
/// With 64 bits for their hashes, more distinct values than this are not counted well.
constexpr uint64_t countable_values = 32;

bool is_zero_or_minus_one(double value) {
  return value == 0 || value == -1;
}

auto suspect_rank(double value) {
  return std::tuple(is_zero_or_minus_one(value), is_telltale(value), std::abs(value), value);
}

/// Calls `use` with each finite value of one channel.
template <class T, class Use>
void for_each_finite(std::span<const T> pixels, size_t samples, size_t channel, Use use) {
  for (size_t i = channel; i < pixels.size(); i += samples) {
    const auto value = static_cast<double>(pixels[i]);
    if (std::is_integral_v<T> || std::isfinite(value)) use(value);
  }
}

/// Of one channel, whose values `for_each` gives. None if the value may be there by chance.
std::optional<Spike> measure_spike(double value, const auto& for_each) {
  Spike spike{.images = 1};
  double sum = 0;
  for_each([&](double sample) {
    const bool is_other = sample != value;
    spike.hits += is_other ? 0 : 1;
    spike.others += is_other ? 1 : 0;
    sum += is_other ? sample : 0;
  });
  if (spike.hits < 2 && !is_telltale(value)) return std::nullopt;
  spike.thousandths = 1000 * spike.hits / std::max<uint64_t>(spike.hits + spike.others, 1);
  // A channel of one value says nothing of what lies near it.
  if (spike.others == 0) return spike;

  // Measurements may well begin near 0. Any other mark lies far from them.
  const double way = sum / static_cast<double>(spike.others) - value;
  const double side = std::copysign(1.0, way);
  const double reach = std::abs(way) * (is_zero_or_minus_one(value) ? 0.1 : 0.5);
  for_each([&](double sample) {
    const uint64_t is_other = sample != value ? 1 : 0;
    const uint64_t bits = std::bit_cast<uint64_t>(sample) * 0x9E37'79B9'7F4A'7C15;
    spike.close += (sample - value) * side < reach ? is_other : 0;
    spike.seen |= is_other << ((bits ^ bits >> 32) * 0x9E37'79B9'7F4A'7C15 >> 58);
  });
  spike.distinct = static_cast<uint64_t>(std::popcount(spike.seen));
  spike.most_distinct = std::min(spike.others, countable_values);
  return spike;
}

/// The spikes of one image, from those of its channels.
class ImageSpikes {
 public:
  void add_channel(const auto& for_each, const ChannelStats* exact) {
    ChannelStats range = exact != nullptr ? *exact : ChannelStats();
    if (exact == nullptr) {
      for_each([&](double value) {
        range.min = std::min(range.min, value);
        range.max = std::max(range.max, value);
      });
    }
    // Extremes near 0, such as the 1 or 255 of white, are ordinary values.
    const std::array<double, 4> suspects{0, -1, range.min <= -9 ? range.min : NAN, range.max >= 999 ? range.max : NAN};
    for (const double value : suspects) {
      if (!ValueRange{range.min, range.max}.has(value)) continue;
      if (const auto spike = measure_spike(value, for_each))
        add((value == range.min || value == range.max ? at_ends_ : inside_)[value], *spike);
    }
  }

  /// A mark that lies apart in some channels may lie among the values of others, as -1 does in a lidar's x and y.
  std::map<double, Spike> finish() {
    at_ends_.merge(inside_);
    return std::move(at_ends_);
  }

 private:
  static void add(Spike& spike, const Spike& channel) {
    const uint64_t share = std::max(spike.thousandths, channel.thousandths);
    spike.merge(channel);
    spike.images = 1;
    spike.thousandths = share;
  }

  std::map<double, Spike> at_ends_;
  std::map<double, Spike> inside_;
};

void keep_likeliest(std::map<double, Spike>& spikes) {
  while (spikes.size() > max_suspects)
    spikes.erase(std::ranges::min_element(spikes, {}, [](const auto& spike) { return suspect_rank(spike.first); }));
}

bool has_sample(const ImageInfo& info, Bytes sample, auto is_wanted) {
  return with_sample_type(info.type, [&]<class T>(T) {
    return std::ranges::any_of(as_samples<T>(sample), [&](T value) { return is_wanted(static_cast<double>(value)); });
  });
}

/// The std of the brightness, as a share of white.
double contrast_of(const ImageInfo& info, Bytes sample, std::optional<Rgb> blend) {
  Recolor recolor(info, ColorMode::gray, blend);
  const Bytes gray = recolor.convert(sample);
  double count = 0;
  double sum = 0;
  double squares = 0;
  with_sample_type(recolor.type(), [&]<class T>(T) {
    for_each_finite(as_samples<T>(gray), recolor.samples(), 0, [&](double value) {
      count += 1;
      sum += value;
      squares += value * value;
    });
  });
  return count == 0 ? 0 : std::sqrt(std::max(squares - sum * sum / count, 0.0) / count) / full_scale(info);
}

}  // namespace

bool is_telltale(double value) {
  constexpr std::array<double, 13> lows{999,    999.9,   9999,  9999.9, 99999,      999999,    9999999,
                                        999.99, 99999.9, 32767, 32768,  2147483647, 2147483648};
  // 9.96921e36 is NetCDF's. The limits are often written with six digits.
  constexpr std::array<double, 6> huge{1e20, 1e30, 1e35, 9.96921e36, FLT_MAX, DBL_MAX};
  const auto is_low = [&](double low) { return value == -low || value == -static_cast<float>(low); };
  const auto is_huge = [&](double size) { return std::abs(std::abs(value) - size) <= size * 1e-5; };
  return (value <= -999 && std::ranges::any_of(lows, is_low)) ||
         (std::abs(value) > 1e19 && std::ranges::any_of(huge, is_huge));
}

void Spike::merge(const Spike& other) {
  images += other.images;
  thousandths += other.thousandths;
  hits += other.hits;
  others += other.others;
  close += other.close;
  distinct += other.distinct;
  most_distinct += other.most_distinct;
  seen |= other.seen;
}

void Suspicions::merge(const Suspicions& other) {
  for (const auto& [value, spike] : other.spikes) spikes[value].merge(spike);
  keep_likeliest(spikes);
  for (const auto& [range, images] : other.paddings) paddings[range] += images;
  while (paddings.size() > max_suspects) paddings.erase(std::prev(paddings.end()));
  shown_on_white += other.shown_on_white;
  shown_on_black += other.shown_on_black;
  with_own_nodata += other.with_own_nodata;
}

void look_for_spikes(const ImageInfo& info, Bytes sample, std::span<const ChannelStats> exact, Suspicions& found) {
  ImageSpikes spikes;
  with_sample_type(info.type, [&]<class T>(T) {
    for (size_t channel = 0; channel < info.samples - (info.alpha ? 1 : 0); ++channel) {
      spikes.add_channel([&](auto use) { for_each_finite(as_samples<T>(sample), info.samples, channel, use); },
                         exact.empty() ? nullptr : &exact[channel]);
    }
  });
  found.spikes = spikes.finish();
  keep_likeliest(found.spikes);
}

void look_for_padding(const ImageInfo& info, Bytes sample, Suspicions& found) {
  if (info.padding && has_sample(info, sample, [&](double value) { return info.padding->has(value); }))
    found.paddings[*info.padding] = 1;
}

void look_for_picture_in_alpha(const ImageInfo& info, Bytes sample, Suspicions& found) {
  constexpr double least_contrast = 1.0 / 64;
  if (!info.has_transparency() || info.model == ColorModel::bands) return;
  const double plain = contrast_of(info, sample, std::nullopt);
  if (plain > 2 * least_contrast) return;
  const double on_white = contrast_of(info, sample, Rgb{255, 255, 255});
  const double on_black = contrast_of(info, sample, Rgb{0, 0, 0});
  if (std::max(on_white, on_black) < std::max(8 * plain, least_contrast)) return;
  (on_white >= on_black ? found.shown_on_white : found.shown_on_black) = 1;
}

}  // namespace pixstat::inline stats
