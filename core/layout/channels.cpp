#include "core/layout/channels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/conventions/companions.hpp"
#include "core/conventions/words.hpp"
#include "core/layout/channel_tokens.hpp"

namespace pixstat::inline layout {
namespace {

using ByToken = std::map<std::string, SeriesEvidence>;
using Tokens = std::vector<std::string>;

bool is_nnunet(const SeriesEvidence& series, const LayoutHints& hints) {
  const auto says_so = [](std::string_view path) { return std::ranges::any_of(split(path, '/'), is_nnunet_folder); };
  return hints.description || std::ranges::any_of(hints.sources, says_so) ||
         says_so(series.examples.values().begin()->path);
}

/// Those of one family's tokens whose files belong to the same samples.
Tokens joinable(Tokens tokens, const ByToken& by_token, const LayoutHints& hints) {
  const SeriesEvidence& largest =
      by_token.at(std::ranges::max(tokens, {}, [&](const std::string& token) { return by_token.at(token).files; }));
  const TokenFamily family = family_of(tokens.front());
  if (family == TokenFamily::numbered) return is_nnunet(largest, hints) ? tokens : Tokens();
  std::erase_if(tokens,
                [&](const std::string& token) { return !hints.is_part && !by_token.at(token).pairs_with(largest); });
  const bool are_times =
      std::ranges::all_of(tokens, [](const std::string& token) { return is_one_of(token, "t1 t2"); });
  return tokens.size() < 2 || are_times ? Tokens() : tokens;
}

Tokens find_channels(const ByToken& by_token, const LayoutHints& hints) {
  std::map<TokenFamily, Tokens> families;
  for (const auto& [token, series] : by_token) {
    const bool is_gray = series.colored == 0 || 2 * series.colored < series.decoded();
    if (!token.empty() && series.files > 0 && is_gray) families[family_of(token)].push_back(token);
  }
  Tokens channels;
  for (const auto& [family, tokens] : families) {
    const Tokens joined = hints.has_channel_pattern ? tokens : joinable(tokens, by_token, hints);
    channels.insert(channels.end(), joined.begin(), joined.end());
  }
  std::ranges::sort(channels, {}, token_order);
  return channels;
}

std::string channel_name(const std::string& token, const LayoutHints& hints) {
  const size_t index = family_of(token) == TokenFamily::numbered ? *parse_number<size_t>(token) : SIZE_MAX;
  return hints.description && index < hints.description->channel_names.size() ? hints.description->channel_names[index]
                                                                              : token;
}

}  // namespace

void decide_channels(const ByToken& by_token, const LayoutHints& hints, DatasetLayout& layout) {
  const Tokens tokens = find_channels(by_token, hints);
  if (tokens.size() > limits::bands) {
    throw Error(Failure::data,
                fmt::format("--channel-pattern finds more than {}; its group must match only the channel",
                            count_of(limits::bands, "channel")));
  }
  uint64_t channel_files = 0;
  uint64_t all_files = 0;
  for (const std::string& token : tokens) channel_files += by_token.at(token).files;
  for (const auto& [token, series] : by_token) all_files += series.files;

  if (tokens.empty() && hints.has_channel_pattern && all_files > 0 && !hints.is_part)
    throw Error(Failure::data, "--channel-pattern matches no single-channel file");
  if (hints.has_channel_pattern || (2 * channel_files > all_files && !hints.forbids_channels)) {
    layout.channel_tokens = tokens;
    for (const std::string& token : tokens) layout.channel_names.push_back(channel_name(token, hints));
  } else if (tokens.size() > 1 && !hints.is_part) {
    const auto example = [&](size_t i) { return printable(by_token.at(tokens[i]).examples.values().begin()->path); };
    layout.warnings.push_back(
        {"band_files",
         fmt::format("{} and {} look like channels of one image, but each file was counted as an image, "
                     "because {}",
                     example(0), example(1),
                     hints.forbids_channels ? "of --color" : "most other names have no channel"),
         {{{{"layout", "files"}}, "if that is right"}}});
  }
}

}  // namespace pixstat::inline layout
