#include "core/layout/channels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/conventions/companions.hpp"
#include "core/conventions/words.hpp"
#include "core/layout/channel_tokens.hpp"
#include "core/layout/pairing.hpp"

namespace pixstat::inline layout {
namespace {

using Tokens = std::set<std::string>;
using ByToken = std::map<std::string, PathFamily>;

constexpr size_t least_inner_bands = 4;

bool is_nnunet(const PathFamily& files, const LayoutHints& hints) {
  const auto says_so = [](std::string_view path) { return std::ranges::any_of(split(path, '/'), is_nnunet_folder); };
  return hints.description || std::ranges::any_of(hints.sources, says_so) ||
         says_so(files.evidence.examples.values().begin()->path);
}

/// The name with a wildcard, or else the token as a plain word, in the place of its token.
std::string without_token(std::string name, bool is_number) {
  const size_t start = name.find(token_start);
  if (start == std::string::npos) return name;
  const size_t size = name.find(token_end) + 1 - start;
  std::string word;
  append_template(is_number ? "00" : std::string_view(name).substr(start + 1, size - 2), false, word);
  return name.replace(start, size, word);
}

/// Those of one field's tokens whose files belong to the same samples.
Tokens joinable(const ByToken& by_token, const LayoutHints& hints) {
  Pairer pairer;
  Tokens tokens;
  for (const auto& entry : by_token) {
    const PathFamily& files = entry.second;
    const auto is_partner = [&](const auto& other) {
      return &other != &entry && (hints.is_part || std::min(files.files(), other.second.files()) == 1 ||
                                  pairer.share_samples(files, other.second));
    };
    const bool is_numbered = family_of(entry.first) == TokenFamily::numbered;
    if (is_numbered ? is_nnunet(files, hints) : std::ranges::any_of(by_token, is_partner)) tokens.insert(entry.first);
  }
  const bool are_times = std::ranges::all_of(tokens, [](const auto& token) { return is_one_of(token, "t1 t2"); });
  return are_times ? Tokens() : tokens;
}

bool may_be_channel(const Cell& cell) {
  return !cell.channel.empty() && (!cell.found->kind || cell.found->kind->channels == 1);
}

Tokens find_channels(const std::vector<Cell*>& cells, const LayoutHints& hints) {
  std::map<TokenFamily, ByToken> fields;
  for (const Cell* const cell : cells) {
    if (!may_be_channel(*cell)) continue;
    ByToken& by_token = fields[family_of(cell->channel)];
    by_token.try_emplace(cell->channel, PathFamily{.shape = TemplateParts(""), .channel = cell->channel})
        .first->second.evidence.merge(*cell->found->evidence);
  }
  Tokens channels;
  for (const auto& [field, by_token] : fields) {
    if (!hints.has_channel_pattern) channels.merge(hints.forbids_channels ? Tokens() : joinable(by_token, hints));
    for (const auto& [token, files] : by_token) {
      if (hints.has_channel_pattern) channels.insert(token);
    }
  }
  return channels;
}

}  // namespace

void confirm_channels(const std::vector<Cell*>& cells, const LayoutHints& hints) {
  Tokens plain_shapes;
  for (const Cell* const cell : cells) {
    if (cell->channel.empty()) plain_shapes.insert(cell->shape.text());
  }
  Tokens bands;
  for (const Cell* const cell : cells) {
    if (family_of(cell->channel) == TokenFamily::band) bands.insert(cell->channel);
  }
  for (Cell* const cell : cells) {
    if (hints.has_channel_pattern || family_of(cell->channel) != TokenFamily::band) continue;
    TemplateParts numbered = cell->shape;
    numbered.name = without_token(numbered.name, true);
    // The well B02 lies beside A02, or among a few of its row at the start or in the middle of a name.
    const bool is_one_of_few = !cell->shape.name.ends_with(token_end) && bands.size() < least_inner_bands;
    if (!is_one_of_few && !plain_shapes.contains(numbered.text())) continue;
    cell->shape = numbered;
    cell->channel.clear();
  }

  const Tokens channels = find_channels(cells, hints);
  if (channels.size() > limits::bands) {
    throw Error(Failure::data,
                fmt::format("the option channel_pattern finds more than {}; its group must match only the channel",
                            count_of(limits::bands, "channel")),
                {without_option("channel_pattern")});
  }
  if (channels.empty() && hints.has_channel_pattern && !cells.empty() && !hints.is_part)
    throw Error(Failure::data, "the option channel_pattern matches no single-channel file",
                {without_option("channel_pattern")});
  for (Cell* const cell : cells) {
    if (may_be_channel(*cell) && channels.contains(cell->channel)) continue;
    cell->shape.name = without_token(cell->shape.name, false);
    cell->channel.clear();
  }
}

std::string channel_name(const std::string& token, const LayoutHints& hints) {
  const size_t index = family_of(token) == TokenFamily::numbered ? *parse_number<size_t>(token) : SIZE_MAX;
  return hints.description && index < hints.description->channel_names.size() ? hints.description->channel_names[index]
                                                                              : token;
}

}  // namespace pixstat::inline layout
