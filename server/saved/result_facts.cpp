#include "server/saved/result_facts.hpp"

#include <algorithm>
#include <set>

#include "core/base/path.hpp"
#include "core/conventions/splits.hpp"
#include "core/document/choice.hpp"
#include "core/document/inputs.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/results.hpp"
#include "core/document/summary.hpp"
#include "core/options/table.hpp"
#include "server/saved/redaction.hpp"

namespace pixstat::inline saved {
namespace {

/// A model is trained on a split or a site, and hardly on one of a thousand classes.
constexpr size_t max_indexed_groups = 64;

Json means_and_stds(const std::vector<Channel>& channels) {
  if (channels.empty()) return {{"channels", nullptr}, {"count", nullptr}, {"mean", nullptr}, {"std", nullptr}};
  return {{"channels", column(channels, &Channel::name)},
          {"count", column(channels, &Channel::count)},
          {"mean", column_of(channels, &Channel::mean)},
          {"std", column_of(channels, &Channel::std)}};
}

Json contents_of(const TotalsByKind& kinds) {
  return column(kinds, [](const auto& entry) {
    const KindTotals& totals = entry.second;
    const auto values = [](const ChannelStats& channel) { return channel.moments.count; };
    return Json::array({totals.images, totals.fingerprint.text(), column(totals.channels, values)});
  });
}

Fingerprint counted_fingerprint(const TotalsByKind& totals, const KindGroup& kinds) {
  Fingerprint sum;
  for (const auto& [kind, sums] : totals) sum += kinds.has(kind) ? sums.fingerprint : Fingerprint();
  return sum;
}

/// The document's own, each alone, each pair, and all.
std::vector<std::string> split_choices(const Document& document) {
  const std::vector<std::string> names = split_names_in(*document.state->settled);
  std::vector<std::string> choices{document.options.split};
  choices.insert(choices.end(), names.begin(), names.end());
  if (!names.empty()) choices.emplace_back(all_splits);
  for (size_t i = 0; i < names.size(); ++i) {
    for (size_t j = i + 1; j < names.size(); ++j) choices.push_back(names[i] + ',' + names[j]);
  }
  return choices;
}

/// Those that --group takes, the outermost first.
std::vector<std::pair<std::string, Fingerprint>> group_fingerprints(const Document& document,
                                                                    const std::string& input) {
  const Options options = options_of_input(*document.state, document.options, input);
  const Tally tally = joined(*document.state->settled, input, all_splits, options);
  const KindGroup kinds(tally.totals.kinds, options);
  std::map<std::pair<int64_t, std::string>, Fingerprint> by_depth;
  for (const auto& [name, totals] : tally.totals.groups) {
    const Fingerprint sum = counted_fingerprint(totals, kinds);
    for (std::string_view part = name; !part.empty(); part = options.group_column.empty() ? folder_of(part) : "")
      by_depth[{std::ranges::count(part, '/'), std::string(part)}] += sum;
  }
  std::vector<std::pair<std::string, Fingerprint>> groups;
  for (const auto& [key, sum] : by_depth) {
    if (groups.size() < max_indexed_groups) groups.emplace_back(key.second, sum);
  }
  return groups;
}

/// Without words, which another release may choose differently.
Json plain_numbers(const Document& document) {
  Json json{{"fingerprint", document.fingerprint.text()}, {"images", document.used}};
  json.update(means_and_stds(document.channels));
  json["split"] = text_or_null(document.split);
  json["inputs"] = column(document.inputs, [aliases = aliases_in(document)](const Input& input) {
    Json one{{"name", input.name}, {"images", input.images.used}};
    if (aliases.contains(input.name)) one["alias"] = aliases.at(input.name);
    one.update(means_and_stds(input.channels));
    return one;
  });
  return json;
}

}  // namespace

std::string identity_of(const Document& document) {
  Json facts{{"options", options_to_json(document.options, OptionScope::document)},
             {"numbers", plain_numbers(document)}};
  // Other splits and the labels are data too.
  std::multiset<std::string> parts;
  for (const auto& [placement, tally] : *document.state->settled) {
    if (tally.evidence.files == 0 || placement.assignment.role == Role::stray) continue;
    Json part{name_of(placement.assignment.role), placement.split.name, tally.failed, contents_of(tally.totals.kinds)};
    for (const auto& [name, kinds] : tally.totals.groups) part.push_back(Json::array({name, contents_of(kinds)}));
    parts.insert(json_text(part));
  }
  facts["parts"] = parts;
  return Fingerprint::of(as_bytes(json_text(facts))).text();
}

Json listed_numbers(const Document& document) {
  Json json = plain_numbers(document);
  json["counted"] = describe_units(document);
  return json;
}

std::map<std::string, std::string> fingerprints_of(const Document& document) {
  const Aliases aliases = aliases_in(document);
  std::map<std::string, std::string> found;
  const auto add = [&](Fingerprint fingerprint, const std::string& input, const char* key, const std::string& value) {
    Json choice = Json::object();
    if (input != document.input) choice["input"] = input;
    if (input != document.input && aliases.contains(input)) choice["alias"] = aliases.at(input);
    if (!value.empty()) choice[key] = value;
    if (fingerprint != Fingerprint()) found.try_emplace(fingerprint.text(), json_text(choice));
  };
  add(document.fingerprint, document.input, "", "");
  Options options = document.options;
  for (const std::string& split : split_choices(document)) {
    options.split = split;
    const std::string chosen = split == document.options.split ? "" : split;
    for (const Input& input : inputs_of(*document.state, options, /*is_listing=*/false))
      add(input.fingerprint, input.name, "split", chosen);
    for (const Series& series : document.series) {
      if (series.role == Role::channel || series.role == Role::stray || series.name.empty()) continue;
      const Tally tally = joined(*document.state->settled, series.name, split, options);
      add(counted_fingerprint(tally.totals.kinds, KindGroup(tally.totals.kinds, options)), series.name, "split",
          chosen);
    }
  }
  for (const Input& input : document.inputs) {
    for (const auto& [group, sum] : group_fingerprints(document, input.name)) add(sum, input.name, "group", group);
  }
  return found;
}

}  // namespace pixstat::inline saved
