#include "pixstat/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/document/distribution.hpp"
#include "core/document/gates.hpp"
#include "core/document/json_fields.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline document {
namespace {

bool is_gray(const Document& document) {
  if (document.state) return KindGroup(document).kind().family == Family::gray;
  return document.channels.size() == 1;
}

bool has_histograms(const Document& document) {
  return document.state && document.options.counts_values();
}

std::vector<std::string> channel_names_in(const Document& document) {
  std::vector<std::string> names;
  for (const Channel& channel : document.channels) names.push_back(channel.name);
  return names;
}

std::optional<std::string> channel_names_warning(const Document& first, const Document& second) {
  using Names = std::vector<std::string>;
  const auto are_colors = [](const Names& names) { return names == Names{"gray"} || names == Names{"R", "G", "B"}; };
  const Names a = channel_names_in(first);
  const Names b = channel_names_in(second);
  if (a == b || (are_colors(a) && are_colors(b))) return std::nullopt;
  return printable(fmt::format("the channels {}: {} in one and {} in the other; they were compared by position",
                               std::ranges::is_permutation(a, b) ? "are in another order" : "differ", list_of(a, 16),
                               list_of(b, 16)));
}

std::vector<std::string> warnings_for(const Document& first, const Document& second) {
  std::vector<std::string> warnings;
  // Those that only add results change no number here.
  const auto shaping = [&](const Options& given) {
    Options options = select_options(given, [](const OptionSpec& spec) { return spec.effect < Effect::extras; });
    if (!first.state || !second.state)  // A record does not keep those that name files.
      options = select_options(options, [](const OptionSpec& spec) { return !spec.traits.names_files; });
    if (first.scale == second.scale) options.scale.reset();
    return options;
  };
  if (const std::string differences = describe_differences(shaping(first.options), shaping(second.options));
      !differences.empty()) {
    warnings.push_back("the options differ: " + differences);
  }
  if (first.dtype != second.dtype || first.scale != second.scale) {
    warnings.push_back(fmt::format("the units differ: {} / {} in one and {} / {} in the other", name_of(first.dtype),
                                   first.scale, name_of(second.dtype), second.scale));
  }
  if (const auto warning = channel_names_warning(first, second)) warnings.push_back(*warning);
  if (first.options.sample > 0 || second.options.sample > 0)
    warnings.emplace_back("a sample's numbers are estimates, so part of the shift may be random");
  if (first.is_partial() || second.is_partial())
    warnings.emplace_back("a document holds only some of its dataset's shards");
  return warnings;
}

Comparison compare_channels(const Document& first, const Document& second) {
  const size_t channels = std::max(first.channels.size(), second.channels.size());
  const auto fits = [&](const Document& document) {
    return document.channels.size() == channels || (is_gray(document) && channels == 3);
  };
  if (!fits(first) || !fits(second)) {
    throw Error(Failure::data, fmt::format("the first has {}, and the second {}, so they cannot be compared",
                                           count_of(first.channels.size(), "channel"), second.channels.size()));
  }
  Comparison comparison{.has_distances = has_histograms(first) && has_histograms(second),
                        .warnings = warnings_for(first, second)};
  for (size_t i = 0; i < channels; ++i) {
    const size_t in_first = i % first.channels.size();
    const size_t in_second = i % second.channels.size();
    const Channel& a = first.channels[in_first];
    const Channel& b = second.channels[in_second];
    Comparison::Row& row =
        comparison.rows.emplace_back(Comparison::Row{first.channels.size() == channels ? a.name : b.name});
    row.is_one_sided = a.mean.has_value() != b.mean.has_value();
    if (!a.mean || !b.mean || !a.std || !b.std) continue;
    row.shift = a.mean == b.mean ? 0 : (*b.mean - *a.mean) / *a.std;
    row.std_ratio = a.std == b.std ? 1 : *b.std / *a.std;
    if (!comparison.has_distances) continue;
    const Distribution from(first, in_first);
    const Distribution to(second, in_second);
    if (!from.empty() && !to.empty()) row.wasserstein = from.distance_to(to);
  }
  return comparison;
}

std::vector<std::string> input_names_in(const Document& document) {
  std::vector<std::string> names;
  for (const Input& input : document.inputs) names.push_back(input.name);
  return names;
}

Comparison compare_inputs(const Document& first, const Document& second) {
  const std::vector<std::string> names = input_names_in(first);
  if (const auto others = input_names_in(second); !std::ranges::is_permutation(names, others)) {
    throw Error(Failure::usage,
                printable(fmt::format(
                    "the first has the inputs {}, and the second {}; choose one of each with the option input",
                    list_of(names, names.size()), list_of(others, others.size()))));
  }
  Comparison all{.has_distances = true};
  for (const std::string& name : names)
    add_comparison(all, compare_channels(choose(first, name), choose(second, name)), name);
  return all;
}

}  // namespace

void add_comparison(Comparison& all, Comparison one, const std::string& input) {
  for (Comparison::Row& row : one.rows) all.rows.emplace_back(std::move(row)).input = input;
  all.has_distances = all.has_distances && one.has_distances;
  for (std::string& warning : one.warnings) {
    if (std::ranges::count(all.warnings, warning) == 0) all.warnings.push_back(std::move(warning));
  }
}

Comparison compare(const Document& first, const Document& second) {
  if (first.channels.empty() && second.channels.empty()) return compare_inputs(first, second);
  require_one_input(first);
  require_one_input(second);
  return compare_channels(first, second);
}

std::string write_comparison(const Comparison& comparison) {
  using Row = Comparison::Row;
  const auto of = [&](auto member) {
    return column(comparison.rows, [&](const Row& row) { return or_null(row.*member); });
  };
  Json json{{"channels", column(comparison.rows, &Row::channel)},
            {"shift", of(&Row::shift)},
            {"std_ratio", of(&Row::std_ratio)}};
  if (std::ranges::any_of(comparison.rows, [](const Row& row) { return !row.input.empty(); }))
    json["inputs"] = column(comparison.rows, &Row::input);
  if (comparison.has_distances) json["wasserstein"] = of(&Row::wasserstein);
  json["warnings"] = comparison.warnings;
  return json_text(json);
}

}  // namespace pixstat::inline document
