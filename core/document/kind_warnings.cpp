#include "core/document/kind_warnings.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/document/state.hpp"

namespace pixstat::inline document {
namespace {

std::string first_of(const FirstPaths& paths) {
  return paths.values().empty() ? "unknown" : printable(*paths.values().begin());
}

std::optional<Warning> names_warning(const Tally& tally, const KindGroup& kinds) {
  const ChannelNames names = channel_names_in(tally, kinds);
  if (!names.is_full()) return std::nullopt;
  return Warning{"channel_names",
                 printable(fmt::format("some images have the channels {}, and others {}; they were summed by position, "
                                       "so scan them separately unless the channels mean the same",
                                       list_of(*names.values().begin()), list_of(*names.values().rbegin())))};
}

std::optional<Warning> depth_warning(const Tally& tally, const KindGroup& kinds) {
  uint64_t deep = 0;
  FirstPaths paths;
  for (const Kind kind : kinds.members()) {
    if (kind.type == kinds.kind().type || kind.physical) continue;
    deep += tally.totals.kinds.at(kind).images;
    for (const std::string& path : tally.paths_of(kind)) paths.offer(path);
  }
  if (deep == 0) return std::nullopt;
  return Warning{
      std::string(mixed_depths_kind),
      fmt::format("the dataset has {} of 9 to 16 bits (first {}) and {} of 8 bits, so all values were scaled to 8 bits",
                  count_of(deep, "image"), first_of(paths), with_commas(kinds.images(tally.totals.kinds) - deep))};
}

std::optional<Warning> alpha_warning(const Tally& tally, const KindGroup& kinds) {
  uint64_t graded = 0;
  bool is_kept = false;
  FirstPaths paths;
  for (const Kind kind : kinds.members()) {
    if (kind.alpha != Alpha::graded) continue;
    graded += tally.totals.kinds.at(kind).images;
    is_kept = kind.channels == kinds.kind().channels;
    for (const std::string& path : tally.paths_of(kind)) paths.offer(path);
  }
  if (graded == 0) return std::nullopt;
  const std::string found =
      fmt::format("in {} (first {}), the last band is marked as alpha, but has values between clear and opaque",
                  count_of(graded, "image"), first_of(paths));
  if (!is_kept) {
    return Warning{std::string(alpha_unshared_kind),
                   found +
                       "; it was dropped, because most images do not have it. If it is near infrared or a stain, leave "
                       "out the images without it with the option exclude"};
  }
  Warning warning{std::string(alpha_counted_kind), found + ". It may be near infrared or a stain, so it was counted"};
  if (kinds.kind().channels == 4) warning.advice = {{{{"color", "rgb"}}, "if it is alpha"}};
  return warning;
}

std::optional<Warning> filled_warning(const Tally& tally, const KindGroup& kinds) {
  const double share = kinds.filled_share(tally.totals.kinds);
  if (share == 0) return std::nullopt;
  return Warning{
      std::string(filled_kind),
      fmt::format("{:.3g}% of the arrays' samples are in no stored chunk, and were counted as the fill value, "
                  "as a loader reads them; if they were never written, set the option nodata to that value",
                  100 * share)};
}

}  // namespace

std::vector<Warning> kind_warnings(const Tally& tally, const KindGroup& kinds) {
  std::vector<Warning> warnings;
  for (const auto find : {names_warning, depth_warning, alpha_warning, filled_warning}) {
    if (auto warning = find(tally, kinds)) warnings.push_back(std::move(*warning));
  }
  return warnings;
}

ChannelNames channel_names_in(const Tally& tally, const KindGroup& kinds) {
  ChannelNames names;
  for (const auto& [kind, given] : tally.channel_names) {
    if (!kinds.has(kind)) continue;
    for (std::vector<std::string> own : given.values()) {
      if (own.size() > kinds.kind().channels) own.pop_back();  // That of an alpha channel.
      names.offer(own);
    }
  }
  return names;
}

Suspicions suspicions_in(const Tally& tally, const KindGroup& kinds) {
  Suspicions found;
  for (const Kind kind : kinds.members()) found.merge(tally.totals.kinds.at(kind).extras.suspicions);
  return found;
}

}  // namespace pixstat::inline document
