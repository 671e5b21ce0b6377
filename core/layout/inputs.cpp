#include "core/layout/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/layout/channel_tokens.hpp"
#include "core/layout/variables.hpp"

namespace pixstat::inline layout {
namespace {

using Spreads = std::vector<Spread>;
using SomeSeries = std::vector<const FoundSeries*>;

/// How far a series may lie from its input: its mean in stds, and its std as a factor.
constexpr double max_shift = 0.25;
constexpr double max_std_ratio = 1.25;

/// Gray counts as each of R, G and B.
void pool(Spreads& all, const Spreads& more) {
  if (all.size() < more.size()) all.resize(more.size(), all.size() == 1 ? all[0] : Spread());
  for (size_t i = 0; i < all.size() && !more.empty(); ++i) {
    const Spread own = all[i];
    const Spread& other = more[std::min(i, more.size() - 1)];
    const double count = own.count + other.count;
    if (count == 0) continue;
    const double share = other.count / count;
    const double step = other.mean - own.mean;
    all[i] = {count, own.mean + step * share,
              own.variance * (1 - share) + other.variance * share + step * step * share * (1 - share)};
  }
}

Spreads spreads_of(const FoundSeries& series) {
  Spreads spreads;
  for (const PathFamily* const family : series.families) {
    for (const Cell* const cell : family->cells) {
      if (gap_between(cell->found->kind, series.main().kind) != KindGap::other) pool(spreads, cell->found->spreads);
    }
  }
  return spreads;
}

bool lie_close(const SomeSeries& some) {
  std::vector<Spreads> each;
  Spreads all;
  for (const FoundSeries* const series : some) {
    const PathFamily& main = series->main();
    if (gap_between(main.kind, some[0]->main().kind) != KindGap::none) return false;
    pool(all, each.emplace_back(spreads_of(*series)));
  }
  for (const Spreads& own : each) {
    for (size_t i = 0; i < std::min(own.size(), all.size()); ++i) {
      const double std = std::sqrt(own[i].variance);
      const double common = std::sqrt(all[i].variance);
      const bool is_far = std::abs(own[i].mean - all[i].mean) > max_shift * std || common > max_std_ratio * std ||
                          std > max_std_ratio * common;
      if (own[i].count > 0 && is_far) return false;
    }
  }
  return true;
}

/// Whether the two are files of the same samples, one of each, whose names say what they are.
bool are_channels(const FoundSeries& first, const FoundSeries& second, Pairer& pairer) {
  const PathFamily& own = first.main();
  const auto [fewer, more] = std::minmax({first.files(), second.files()});
  const auto is_known = [](const FoundSeries& series) {
    return !series.token.empty() || std::ranges::any_of(series.role_words, is_channel_word, plain_word);
  };
  const bool are_known = is_known(first) && is_known(second);
  if (!own.is_gray() || !second.main().is_gray() || own.header != second.main().header ||
      (5 * fewer < 4 * more && !are_known))
    return false;
  // Folders alone may also part an input from its target, as noisy/ and clean/ do.
  const auto is_twin = [&](const PathFamily* other) {
    const bool differs_in_name =
        words_of_template(own.shape.name) != words_of_template(other->shape.name) || own.channel != other->channel;
    return (differs_in_name || is_known(first) || is_known(second)) && pairer.compare(own, *other).is_paired;
  };
  return std::ranges::any_of(nearest_families(own, second.families), is_twin);
}

bool have_close_channels(const FoundInput& first, const FoundInput& second) {
  const auto is_close = [&](const FoundSeries* own) {
    const auto other = std::ranges::find(first.series, own->token, &FoundSeries::token);
    return other != first.series.end() && lie_close({*other, own});
  };
  return std::ranges::all_of(second.series, is_close);
}

/// Radar is a sensor of its own. So is each grid of variables, and each product that has the same bands as another,
/// with other values.
std::vector<FoundInput> inputs_by_tokens(const std::vector<FoundSeries>& all, const LayoutHints& hints) {
  Words product_words;
  for (const FoundSeries& series : all) {
    if (!series.token.empty() && std::ranges::count(all, series.token, &FoundSeries::token) > 1)
      product_words.insert(series.role_words.begin(), series.role_words.end());
  }
  std::map<std::tuple<bool, std::vector<uint64_t>, Words>, FoundInput> products;
  for (const FoundSeries& series : all) {
    Words own;
    std::ranges::set_intersection(series.role_words, product_words, std::inserter(own, own.end()));
    if (series.token.empty()) continue;
    const Variable* const variable = variable_in(series.main());
    const bool is_radar = variable == nullptr && family_of(series.token) == TokenFamily::radar;
    products[{is_radar, variable != nullptr ? variable->grid : std::vector<uint64_t>(), own}].series.push_back(&series);
  }
  std::vector<FoundInput> found;
  for (const auto& entry : products) {
    const FoundInput& product = entry.second;
    const auto same = std::ranges::find_if(found, [&](auto& input) { return have_close_channels(input, product); });
    FoundInput& input = same != found.end() ? *same : found.emplace_back(FoundInput{{}, true});
    input.series.insert(input.series.end(), product.series.begin(), product.series.end());
    std::ranges::stable_sort(input.series, [&](const FoundSeries* first, const FoundSeries* second) {
      return is_earlier_channel(first->main(), second->main(), hints.keys);
    });
  }
  return found;
}

void make_one_sample(const FoundInput& input) {
  for (size_t i = 0; i < input.series.size(); ++i) {
    const FoundSeries& other = *input.series[i == 0 ? input.series.size() - 1 : 0];
    for (PathFamily* const family : input.series[i]->families) {
      const Families near = nearest_families(*family, other.families);
      make_partners(*family, near.empty() ? *family : *near.front());
    }
  }
}

uint64_t files_in(const FoundInput& input) {
  return std::transform_reduce(input.series.begin(), input.series.end(), uint64_t{0}, std::plus(),
                               std::mem_fn(&FoundSeries::files));
}

}  // namespace

std::vector<FoundInput> find_inputs(const std::vector<FoundSeries>& all, Pairer& pairer, const LayoutHints& hints) {
  std::vector<FoundInput> inputs = inputs_by_tokens(all, hints);
  const size_t with_tokens = inputs.size();
  for (const FoundSeries& series : all) {
    if (!series.token.empty()) continue;
    const auto is_its = [&](const FoundInput& input) {
      return !hints.forbids_channels && !hints.has_channel_pattern && are_channels(series, *input.series[0], pairer);
    };
    const auto own = std::ranges::find_if(inputs, is_its);
    (own != inputs.end() ? *own : inputs.emplace_back()).series.push_back(&series);
  }

  SomeSeries lone;
  for (FoundInput& input : std::span(inputs).subspan(with_tokens)) {
    // Two gray cameras are one input, and not two channels.
    input.has_channel_files = !lie_close(input.series);
    if (!input.has_channel_files) lone.insert(lone.end(), input.series.begin(), input.series.end());
  }
  std::erase_if(inputs, [](const FoundInput& input) { return !input.has_channel_files; });
  std::ranges::for_each(inputs, make_one_sample);

  std::ranges::stable_sort(lone, std::greater(), &FoundSeries::files);
  if (!lone.empty() && lie_close(lone)) inputs.push_back({std::exchange(lone, {})});
  for (const FoundSeries* const series : lone) {
    const auto is_close = [&](FoundInput input) {
      input.series.push_back(series);
      return !input.has_channel_files && lie_close(input.series);
    };
    const auto own = std::ranges::find_if(inputs, is_close);
    (own != inputs.end() ? *own : inputs.emplace_back()).series.push_back(series);
  }
  std::ranges::stable_sort(inputs, std::greater(), files_in);
  return inputs;
}

}  // namespace pixstat::inline layout
