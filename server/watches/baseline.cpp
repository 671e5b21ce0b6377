#include "server/watches/baseline.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/document/pair_choice.hpp"

namespace pixstat::inline watches {
namespace {

std::vector<Document> each_input_of(const Document& document) {
  if (!document.channels.empty()) return {document};
  std::vector<Document> all;
  all.reserve(document.inputs.size());
  for (const Input& input : document.inputs) all.push_back(choose(document, input.name));
  return all;
}

/// A release states its numbers as its loader needs them: perhaps for 0 to 255, and perhaps as B, G, R.
Document in_terms_of(const Document& current, Document numbers) {
  if (numbers.state) return numbers;
  if (numbers.dtype == current.dtype) {
    for (Channel& channel : numbers.channels) {
      for (auto* const value : {&channel.mean, &channel.std}) {
        if (*value && numbers.scale != current.scale) **value = **value * numbers.scale / current.scale;
      }
    }
    numbers.scale = current.scale;
  }
  if (std::ranges::is_permutation(numbers.channels, current.channels, {}, &Channel::name, &Channel::name)) {
    std::ranges::stable_sort(numbers.channels, {}, [&](const Channel& channel) {
      return std::ranges::find(current.channels, channel.name, &Channel::name) - current.channels.begin();
    });
  }
  return numbers;
}

}  // namespace

void Compared::add(const std::string& input, const Document& first, const Document& second) {
  add_comparison(comparison, compare(first, second), input);
  baseline.used += first.used;
  baseline.fingerprint += first.fingerprint;
  current.used += second.used;
  current.fingerprint += second.fingerprint;
}

Json Compared::verdict(const std::vector<FailedGate>& failed) const {
  return write_verdict(comparison, baseline, current, failed);
}

std::vector<Document> Baseline::inputs() const {
  if (stored_.has_state()) return each_input_of(stored_.document());
  std::vector<Document> all;
  for (const Normalization& numbers : stored_.inputs()) all.emplace_back(document_of(numbers)).input = numbers.input;
  return all;
}

void Baseline::check(const Gates& gates) const {
  for (const Document& input : inputs()) {
    const auto require = [](bool is_gated, bool is_there, std::string_view gate, std::string_view what) {
      if (is_gated && !is_there)
        throw Error(Failure::usage, fmt::format("the gate {} needs a baseline that has {}", gate, what));
    };
    require(gates.max_wasserstein.has_value(), input.state && input.options.counts_values(), "max_wasserstein",
            "histograms");
    require(gates.max_count_change.has_value(), input.used > 0, "max_count_change", "a number of images");
    require(gates.same_data, input.fingerprint != Fingerprint(), "same_data", "a fingerprint");
  }
}

std::vector<InputPair> Baseline::pair_with(const Document& current) const {
  const std::vector<Document> own = inputs();
  const std::vector<Document> others = each_input_of(current);
  const bool is_alone = others.size() == 1;
  if (is_alone && own.size() == 1) return {{"", in_terms_of(others.front(), own.front()), others.front()}};

  std::vector<std::string> names;
  names.reserve(own.size());
  for (const Document& input : own) names.push_back(input.input.empty() ? "one without a name" : input.input);
  // An input that has vanished must not pass for one that is unchanged.
  const bool lacks_some = current.options.input.empty() && others.size() < own.size();
  std::vector<InputPair> pairs;
  std::vector<std::string> other_names;
  for (const Document& other : others) {
    other_names.push_back(other.input);
    const auto same = std::ranges::find(own, other.input, &Document::input);
    if (same != own.end()) pairs.push_back({is_alone ? "" : other.input, in_terms_of(other, *same), other});
  }
  if (pairs.size() == others.size() && !lacks_some) return pairs;
  throw Error(Failure::data, printable(fmt::format("the dataset's inputs are {}, and the baseline's are {}; watch one "
                                                   "input, or choose another baseline",
                                                   list_of(other_names), list_of(names))));
}

Json judge_whole(const std::vector<InputPair>& pairs, const Gates& gates) {
  Compared all;
  for (const InputPair& pair : pairs) all.add(pair.input, pair.baseline, pair.current);
  return all.verdict(gates.judge(all.comparison, all.baseline, all.current));
}

}  // namespace pixstat::inline watches
