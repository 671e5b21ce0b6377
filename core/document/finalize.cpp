#include "core/document/finalize.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/base/text.hpp"

namespace pixstat {
namespace {

/// 65535 / 255.
constexpr double sixteen_to_eight_bits = 257;

/// Kinds that can be counted together, and the kind that they make.
struct Mix {
  Kind kind;
  uint64_t images = 0;
  std::vector<Kind> members;

  void add(Kind member, uint64_t count) {
    if (members.empty()) kind = member;
    if (member.family == Family::rgb) kind = {Family::rgb, 3, kind.type};
    images += count;
    members.push_back(member);
  }

  bool has(Kind member) const { return std::find(members.begin(), members.end(), member) != members.end(); }
};

/// Gray joins RGB of its type, and 16 bits join at least as many 8-bit images. Of what is then still apart, the mix
/// with most images wins, then that with most channels, then most bits.
Mix choose_mix(const TotalsByKind& kinds) {
  const auto as_gray = [](Kind kind) { return kind.family == Family::rgb ? Kind{Family::gray, 1, kind.type} : kind; };
  std::map<Kind, Mix> mixes;
  for (const auto& [kind, totals] : kinds) mixes[as_gray(kind)].add(kind, totals.images);

  const auto shallow = mixes.find({Family::gray, 1, SampleType::uint8});
  const auto deep = mixes.find({Family::gray, 1, SampleType::uint16});
  if (shallow != mixes.end() && deep != mixes.end() && shallow->second.images >= deep->second.images) {
    for (const Kind kind : deep->second.members) shallow->second.add(kind, kinds.at(kind).images);
    mixes.erase(deep);
  }
  const auto rank = [](const Mix& mix) { return std::tuple(mix.images, mix.kind.channels, bytes_of(mix.kind.type)); };
  Mix best;
  for (const auto& [key, mix] : mixes) {
    if (rank(mix) > rank(best)) best = mix;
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

bool joins_depths(const Mix& mix) {
  return std::any_of(mix.members.begin(), mix.members.end(), [&](Kind kind) { return kind.type != mix.kind.type; });
}

std::vector<Channel> join_channels(const TotalsByKind& kinds, const Mix& mix, double scale) {
  // The 8-bit sums are multiplied and the result divided, which unlike dividing the 16-bit sums is exact.
  const double factor = joins_depths(mix) ? sixteen_to_eight_bits : 1;
  std::vector<Channel> channels;
  for (size_t i = 0; i < mix.kind.channels; ++i) {
    ChannelStats joined;
    for (const Kind kind : mix.members) {
      const ChannelStats& stats = kinds.at(kind).channels.at(kind.family == Family::gray ? 0 : i);
      joined.merge(stats.times(kind.type == mix.kind.type ? factor : 1));
    }
    channels.push_back(round_channel(mix.kind.channel_name(i), joined, static_cast<Real>(scale) * factor));
  }
  return channels;
}

void count_images(const Tally& tally, const Mix& mix, Document& document) {
  Lowest<Problem> problems = tally.problems;
  document.failed = tally.failed;
  for (const auto& [kind, totals] : tally.kinds) {
    if (mix.has(kind)) {
      document.used += totals.images;
      document.used_by_kind[kind] = totals.images;
      document.fingerprint += totals.fingerprint;
      continue;
    }
    document.failed += totals.images;
    const std::string message = fmt::format("it is {}, and the dataset is {}", kind.text(), mix.kind.text());
    for (const std::string& path : tally.paths.at(kind).values())
      problems.offer({path, ProblemKind::mismatch, message});
  }
  document.problems.assign(problems.values().begin(), problems.values().end());
  for (const auto& [what, count] : tally.skipped) document.skipped += count;
}

std::optional<Warning> depth_warning(const Tally& tally, const Mix& mix) {
  uint64_t deep = 0;
  Lowest<std::string> paths;
  for (const Kind kind : mix.members) {
    if (kind.type == mix.kind.type) continue;
    deep += tally.kinds.at(kind).images;
    paths.merge(tally.paths.at(kind));
  }
  if (deep == 0) return std::nullopt;
  return Warning{
      "mixed_depths",
      fmt::format("{} of 16 bits (first {}) lay among {} of 8 bits, so those values were divided by 257",
                  count_of(deep, "image"), printable(*paths.values().begin()), with_commas(mix.images - deep))};
}

std::string what_was_found(const Tally& tally, const Options& options) {
  std::vector<std::pair<std::string, uint64_t>> sorts(tally.skipped.begin(), tally.skipped.end());
  std::stable_sort(sorts.begin(), sorts.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> found;
  if (tally.failed > 0) found.push_back(count_of(tally.failed, "file") + " that cannot be used");
  for (const auto& [what, count] : sorts) found.push_back(printable(count_of(count, what)));
  if (found.empty() && !options.list.empty()) found.emplace_back("no paths in the list");
  const bool filtered = !options.include.empty() || !options.exclude.empty();
  return fmt::format("found {}{}", found.empty() ? "no files that are not hidden" : list_of(found, 6),
                     filtered ? " after --include and --exclude, which match the path within the source" : "");
}

void refuse_if_unfit(const Document& document, const Tally& tally, const Options& options) {
  const std::string where = printable(list_of(document.sources, 3));
  std::string reason;
  if (document.used == 0) {
    reason = fmt::format("no images in {}; {}", where, what_was_found(tally, options));
  } else if (document.failed > document.used) {
    reason =
        fmt::format("more images in {} were left out ({}) than used ({}); mend them, or pass them over with --exclude",
                    where, with_commas(document.failed), with_commas(document.used));
  } else if (options.strict && document.failed > 0) {
    reason =
        fmt::format("{} in {} had to be left out, which --strict forbids", count_of(document.failed, "image"), where);
  } else {
    return;
  }
  reason += '\n' + describe_problems(document, "  left out ");
  for (const Warning& warning : document.warnings) reason += fmt::format("  {}\n", warning.message);
  throw Error(Failure::data, std::string(trimmed(reason)));
}

}  // namespace

Document finalize(const Tally& tally, const Options& options, std::vector<std::string> sources) {
  Mix mix = choose_mix(tally.kinds);
  if (options.color == ColorMode::rgb) mix.kind = {Family::rgb, 3, mix.kind.type};

  Document document{.scale = options.scale.value_or(mix.kind.type == SampleType::uint8 ? 255 : 1),
                    .dtype = mix.kind.type,
                    .warnings = tally.notes.warnings(),
                    .options = options,
                    .sources = std::move(sources),
                    .state = tally.kinds};
  document.channels = join_channels(tally.kinds, mix, document.scale);
  count_images(tally, mix, document);
  for (const auto& warning : {depth_warning(tally, mix), tally.masks.warning(), tally.bands.warning()}) {
    if (warning) document.warnings.push_back(*warning);
  }
  refuse_if_unfit(document, tally, options);
  return document;
}

}  // namespace pixstat
