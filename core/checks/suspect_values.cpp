#include "core/checks/suspect_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/base/text.hpp"

namespace pixstat {
namespace {

std::string some_of(uint64_t some, uint64_t images) {
  return fmt::format("{} of {}", with_commas(some), count_of(images, "image"));
}

bool marks_missing_data(double value, const Spike& spike, uint64_t images) {
  // Of values that run smoothly down to it, a twentieth or more lie close.
  const bool stands_apart = 40 * spike.close <= spike.others;
  if (is_telltale(value)) return stands_apart;
  const bool is_common = spike.thousandths >= 10 * images;
  const bool is_peak = spike.hits >= (value == 0 || value == -1 ? 10 : 100) * spike.close;
  // Labels have a few values in each image, or the same few in all.
  const bool others_vary = std::popcount(spike.seen) >= 20 && 2 * spike.distinct >= spike.most_distinct;
  return stands_apart && is_common && is_peak && others_vary;
}

std::optional<Warning> spike_warning(const Suspicions& found, uint64_t images) {
  const std::pair<const double, Spike>* worst = nullptr;
  const auto weight = [](const auto& entry) { return std::pair(is_telltale(entry.first), entry.second.thousandths); };
  for (const auto& entry : found.spikes) {
    if (marks_missing_data(entry.first, entry.second, images) && (worst == nullptr || weight(entry) > weight(*worst)))
      worst = &entry;
  }
  if (worst == nullptr) return std::nullopt;
  const auto& [value, spike] = *worst;
  const uint64_t percent = (spike.thousandths / std::max<uint64_t>(spike.images, 1) + 5) / 10;
  const std::string share = percent == 0 ? "" : fmt::format(", where it fills about {}% of a channel", percent);
  return Warning{.kind = "spike",
                 .message = fmt::format("the stored value {} was counted, as loaders do, but it lies apart from the "
                                        "others and probably marks missing data; it was seen in {}{}",
                                        value, some_of(spike.images, images), share),
                 .options = Options{.nodata = value}};
}

std::optional<Warning> padding_warning(const Suspicions& found, uint64_t images) {
  if (found.paddings.empty()) return std::nullopt;
  const auto& [range, count] =
      *std::ranges::max_element(found.paddings, {}, [](const auto& padding) { return padding.second; });
  const bool is_range = range.high != range.low;
  return Warning{
      .kind = "padding",
      .message = fmt::format(
          "DICOM's padding was counted, as loaders do; it is stored as {}{} in {}{}", range.low,
          is_range ? fmt::format(" to {}", range.high) : "", some_of(count, images),
          found.paddings.size() > 1 ? ", and as other values in others, which need a scan of their own" : ""),
      .options = Options{.nodata = range.low, .nodata_high = is_range ? std::optional(range.high) : std::nullopt}};
}

std::optional<Warning> alpha_warning(const Suspicions& found, uint64_t images) {
  const uint64_t count = found.shown_on_white + found.shown_on_black;
  // Any large set of icons has a few of one colour.
  if (count == 0 || 10 * count < images) return std::nullopt;
  const uint8_t level = found.shown_on_white >= found.shown_on_black ? 255 : 0;
  return Warning{.kind = "picture_in_alpha",
                 .message = fmt::format("in {} the picture lies in alpha, which was dropped, as loaders do; the "
                                        "colours that were counted are nearly flat",
                                        some_of(count, images)),
                 .options = Options{.blend = Rgb{level, level, level}}};
}

}  // namespace

std::vector<Warning> warnings_of(const Suspicions& found, uint64_t images, SampleType type) {
  // A scan takes one --nodata, so what the files declare comes first. Among bytes it would hit ordinary values.
  std::optional<Warning> of_values = padding_warning(found, images);
  if (!of_values && bytes_of(type) > 1) of_values = spike_warning(found, images);
  std::vector<Warning> warnings;
  for (const std::optional<Warning>& warning : {of_values, alpha_warning(found, images)}) {
    if (warning) warnings.push_back(*warning);
  }
  return warnings;
}

}  // namespace pixstat
