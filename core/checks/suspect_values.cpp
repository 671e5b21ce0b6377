#include "core/checks/suspect_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/base/text.hpp"

namespace pixstat::inline checks {
namespace {

std::string some_of(uint64_t some, uint64_t images) {
  return fmt::format("{} of {}", with_commas(some), count_of(images, "image"));
}

Advice as_nodata(ValueRange range, std::string note) {
  const std::string high = range.high != range.low ? fmt::format(",{}", range.high) : "";
  return {{{"nodata", fmt::format("{}{}", range.low, high)}}, std::move(note)};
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
  std::vector<std::pair<double, Spike>> marks;
  std::ranges::copy_if(found.spikes, std::back_inserter(marks),
                       [&](const auto& entry) { return marks_missing_data(entry.first, entry.second, images); });
  if (marks.empty()) return std::nullopt;
  std::ranges::stable_sort(marks, std::greater(), [](const auto& mark) {
    return std::pair(is_telltale(mark.first), mark.second.thousandths);
  });
  const auto& [value, spike] = marks.front();
  const uint64_t percent = (spike.thousandths / std::max<uint64_t>(spike.images, 1) + 5) / 10;
  std::string message = fmt::format(
      "the stored value {} was counted, as loaders do, but it is far from the other values and probably marks missing "
      "data; it was seen in {}",
      value, some_of(spike.images, images));
  if (percent > 0) message += fmt::format(", where it fills about {}% of a channel", percent);
  if (marks.size() > 1)
    message += fmt::format("; the value {} is also far from the others, and would still be counted", marks[1].first);
  return Warning{"spike", message, {as_nodata({value, value}, "without that value")}};
}

std::optional<Warning> padding_warning(const Suspicions& found, uint64_t images) {
  if (found.paddings.empty()) return std::nullopt;
  ValueRange all = found.paddings.begin()->first;
  uint64_t padded = 0;
  for (const auto& [range, count] : found.paddings) {
    all.high = std::max(all.high, range.high);
    padded += count;
  }
  const bool are_several = found.paddings.size() > 1;
  std::string values = all.high != all.low ? fmt::format("{} to {}", all.low, all.high) : fmt::format("{}", all.low);
  if (are_several) values = "several values";
  return Warning{"padding",
                 fmt::format("DICOM's padding was counted, as loaders do; it is stored as {} in {}", values,
                             some_of(padded, images)),
                 {as_nodata(all, are_several ? "if there are no real values between them" : "without the padding")}};
}

std::optional<Warning> alpha_warning(const Suspicions& found, uint64_t images) {
  const uint64_t count = found.shown_on_white + found.shown_on_black;
  // Any large set of icons has a few of one colour.
  if (count == 0 || 10 * count < images) return std::nullopt;
  const std::string color = found.shown_on_white >= found.shown_on_black ? "white" : "black";
  return Warning{.kind = "picture_in_alpha",
                 .message = fmt::format("in {} the picture is in the alpha channel, which was dropped, as loaders do; "
                                        "the colours that were counted are almost constant",
                                        some_of(count, images)),
                 .advice = {{{{"blend", color}}, "the picture as it is seen"}}};
}

}  // namespace

std::vector<Warning> warnings_of(const Suspicions& found, uint64_t images, SampleType type) {
  // A scan takes one --nodata, so what the files declare comes first. Among bytes it would hit ordinary values.
  std::optional<Warning> of_values = padding_warning(found, images);
  if (!of_values && bytes_of(type) > 1) of_values = spike_warning(found, images);
  if (of_values && found.with_own_nodata > 0) {
    of_values->advice.clear();
    of_values->message += fmt::format(
        "; the option nodata would replace the nodata value that is declared in {}, so declare one in every file "
        "instead",
        some_of(found.with_own_nodata, images));
  }
  std::vector<Warning> warnings;
  for (const std::optional<Warning>& warning : {of_values, alpha_warning(found, images)}) {
    if (warning) warnings.push_back(*warning);
  }
  return warnings;
}

}  // namespace pixstat::inline checks
