#include "core/layout/channel_tokens.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline layout {
namespace {

struct NamedFamily {
  TokenFamily family;
  /// In their order.
  std::string_view tokens;
};

constexpr std::array named_families{
    NamedFamily{TokenFamily::radar, "vv vh hh hv"},
    NamedFamily{TokenFamily::stain, "dapi hoechst gfp fitc yfp rfp tritc mcherry cy3 cy5 cy7 brightfield"},
    NamedFamily{TokenFamily::color, "red green blue yellow rededge nir swir1 swir2"},
    NamedFamily{TokenFamily::mri, "t1 t1w t1n t1ce t1c t1gd t2 t2w flair t2f"}};

/// The digits that follow `prefix` at the start of `word`.
std::string_view digits_after(std::string_view word, std::string_view prefix) {
  if (word.size() <= prefix.size() || !is_one_of(word.substr(0, prefix.size()), prefix)) return {};
  word.remove_prefix(prefix.size());
  return word.substr(0, word.find_first_not_of("0123456789"));
}

bool is_numbered(std::string_view word, std::string_view prefix, size_t max_digits) {
  const size_t digits = digits_after(word, prefix).size();
  return digits >= 1 && digits <= max_digits && word.size() == prefix.size() + digits;
}

bool is_band(std::string_view word) {
  return is_one_of(word, "b8a") || is_numbered(word, "band", 3) ||
         (is_numbered(word, "b", 2) && parse_number<unsigned>(word.substr(1)) <= 12U);
}

std::string_view last_word(std::string_view text) {
  const auto is_separator = [](char c) { return c == '_' || c == '-' || c == '.' || c == ' '; };
  return {std::find_if(text.rbegin(), text.rend(), is_separator).base(), text.end()};
}

std::string_view before(std::string_view text, std::string_view word) {
  return text.substr(0, text.size() - std::min(word.size() + 1, text.size()));
}

/// A band that ends the name. A resolution may follow, as in _B02_10m.
ChannelToken band_token(std::string_view stem) {
  std::string_view word = last_word(stem);
  const std::string_view resolution = is_one_of(word, "10m 20m 60m") ? word : "";
  if (!resolution.empty()) word = last_word(before(stem, resolution));
  if (const std::string_view previous = last_word(before({stem.begin(), word.end()}, word));
      is_number(word) && word.size() <= 3 && is_one_of(previous, "band")) {
    return {"band" + std::string(word), {previous.begin(), stem.end()}};
  }
  if (!is_band(word)) return {};
  const std::string_view finest = is_one_of(word, "b02 b03 b04 b08") ? "10m" : "20m";
  return {word.size() > 3 ? lower_case(word) : upper_case(word), {word.begin(), stem.end()}, resolution > finest};
}

/// A token that may be anywhere in the name. `word` is one of its words.
ChannelToken word_token(std::string_view word, std::string_view stem) {
  if (word.size() < 2 || is_number(word.substr(0, 1)) || is_one_of(word, "t1 t2")) return {};
  for (const auto& [family, tokens] : named_families) {
    if (is_one_of(word, tokens)) return {family == TokenFamily::radar ? upper_case(word) : lower_case(word), word};
  }
  for (const std::string_view prefix : {"ch", "channel"}) {
    const std::string_view digits = digits_after(word, prefix);
    const std::string_view token = word.substr(0, prefix.size() + digits.size());
    if (!digits.empty() && digits.size() <= 2) return {lower_case(token), token};
  }
  if (word.begin() == stem.begin() || digits_after(word, "w").empty()) return {};
  if (is_numbered(word, "w", 2)) return {lower_case(word), word};
  // MetaMorph puts the stain's name or a GUID after one digit.
  return is_number(word.substr(1)) && word.size() < 9 ? ChannelToken()
                                                      : ChannelToken{lower_case(word.substr(0, 2)), word};
}

/// One that ends the name right after a number, as in z200y2805x9962Ch0.
ChannelToken joined_token(std::string_view stem) {
  const size_t last_letter = stem.find_last_not_of("0123456789");
  if (last_letter == std::string_view::npos || last_letter < 2 || !is_digit(stem[last_letter - 2])) return {};
  const std::string_view end = stem.substr(last_letter - 1);
  return is_numbered(end, "ch", 2) ? ChannelToken{lower_case(end), end} : ChannelToken();
}

/// Tokens that often mean something else, such as a day, a time or a frame.
ChannelToken weak_token(std::string_view stem) {
  const std::string_view word = last_word(stem);
  if (is_one_of(word, "t1 t2")) return {lower_case(word), word};
  if (stem.size() <= 2) return {};
  // The pairing of names drops these numbers by itself, from labels too.
  if (word.size() == 4 && word.size() < stem.size() && parse_number<unsigned>(word).value_or(99) < 32)
    return {std::string(word), stem.substr(stem.size())};
  const std::string_view end = stem.substr(stem.size() - 2);
  const bool is_apart = word == end || is_number(stem.substr(stem.size() - 3, 1));
  return is_apart && is_numbered(end, "d", 1) ? ChannelToken{lower_case(end), end} : ChannelToken();
}

}  // namespace

ChannelToken find_channel_token(std::string_view stem) {
  if (ChannelToken token = band_token(stem); !token.name.empty()) return token;
  for (std::string_view rest = stem; !rest.empty(); rest = before(rest, last_word(rest))) {
    if (ChannelToken token = word_token(last_word(rest), stem); !token.name.empty()) return token;
  }
  if (ChannelToken token = joined_token(stem); !token.name.empty()) return token;
  // Wells are called B02 too, so a band inside the name comes late.
  for (std::string_view rest = stem; !rest.empty(); rest = before(rest, last_word(rest))) {
    if (const std::string_view word = last_word(rest); word.size() == 3 && word[0] == 'B' && is_band(word))
      return {std::string(word), word};
  }
  return weak_token(stem);
}

TokenFamily family_of(std::string_view token) {
  for (const auto& [family, tokens] : named_families) {
    if (is_one_of(token, tokens)) return family;
  }
  if (is_band(token)) return TokenFamily::band;
  if (is_numbered(token, "w", 2)) return TokenFamily::wavelength;
  if (is_numbered(token, "ch", 2) || is_numbered(token, "channel", 2)) return TokenFamily::channel;
  if (is_numbered(token, "d", 1)) return TokenFamily::dye;
  return is_number(token) && token.size() == 4 ? TokenFamily::numbered : TokenFamily::other;
}

bool is_channel_word(std::string_view word) {
  return family_of(word) < TokenFamily::numbered;
}

std::tuple<TokenFamily, std::string, uint64_t, std::string> token_order(std::string_view token) {
  const TokenFamily family = family_of(token);
  for (const NamedFamily& named : named_families) {
    if (named.family != family) continue;
    const auto tokens = split(named.tokens, ' ');
    return {family, "", std::ranges::find(tokens, lower_case(token)) - tokens.begin(), std::string(token)};
  }
  const std::string_view letters = token.substr(0, token.find_first_of("0123456789"));
  const std::string_view rest = token.substr(letters.size());
  const auto number = parse_number<uint64_t>(rest.substr(0, rest.find_first_not_of("0123456789")));
  return {family, lower_case(letters), number.value_or(0), std::string(token)};  // So B8A follows B08 and B8.
}

}  // namespace pixstat::inline layout
