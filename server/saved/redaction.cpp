// All here copies what is known to be safe into new objects, so that a field that is added later stays private.
#include "server/saved/redaction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/conventions/words.hpp"
#include "core/document/present.hpp"
#include "core/export/normalization.hpp"

namespace pixstat::inline saved {
namespace {

constexpr const char* hidden_name = "(name hidden)";

std::string public_name(const std::string& name, const Aliases& aliases) {
  const auto alias = aliases.find(name);
  return alias != aliases.end() ? alias->second : name;
}

/// Not where only the name of its source let a scan count classes beside photographs.
bool keeps_classes(const Document& document) {
  const auto is_picture = [](const auto& entry) { return entry.second.classes.is_refused(); };
  return std::ranges::count(document.series, Role::labels, &Series::role) > 0 ||
         std::ranges::none_of(*document.state->settled, is_picture);
}

Options public_options(const Options& given, const Document& document, const Aliases& aliases) {
  Options options = without_file_names(given);
  options.input = public_name(given.input, aliases);
  options.split = given.split;
  options.classes = given.classes && keeps_classes(document);
  options.audit = false;
  options.group_by = 0;
  options.group_column.clear();
  return options;
}

Tally public_tally(const Tally& given, const Options& options) {
  Tally tally{.totals = {given.totals.kinds},
              .channel_names = given.channel_names,
              .failed = given.failed,
              .evidence = {.files = given.evidence.files, .kinds = given.evidence.kinds},
              .sample = given.sample,
              .classes = {given.classes.values, given.classes.refusal}};

  if (!options.makes_groups()) tally.totals.groups = given.totals.groups;  // They are cameras, and no folders.
  for (const auto& [kind, totals] : given.totals.kinds) tally.paths[kind].offer(hidden_name);
  for (const auto& [note, files] : given.notes.files) tally.notes.add(note, {files.count, hidden_name});
  return tally;
}

Settled public_series(const Document& document, const Aliases& aliases) {
  Settled settled;
  for (const auto& [given, tally] : *document.state->settled) {
    Placement placement = given;
    placement.assignment.input = public_name(given.assignment.input, aliases);
    placement.assignment.series = public_name(given.assignment.series, aliases);
    Tally& copy = settled[placement] = public_tally(tally, document.options);
    if (given.assignment.role == Role::channel) copy.evidence.variable = tally.evidence.variable;
  }
  return settled;
}

/// The label of pixels to ignore may have been told by a path.
Legend public_legend(const Document& document) {
  Legend legend = document.state->unsettled.legends.common();
  for (const Series& series : document.series) {
    if (!legend.ignored && series.ignored) legend.ignored = series.ignored->value;
  }
  return legend;
}

State public_state(const Document& document, const Aliases& aliases) {
  State state{.settled = std::make_shared<Settled>(public_series(document, aliases))};
  if (const Legend legend = public_legend(document); !legend.empty()) state.unsettled.legends.declared.offer(legend);
  if (document.skipped > 0) state.unsettled.count_skipped("other file", document.skipped);
  for (const auto& [input, options] : document.state->input_options)
    state.input_options[public_name(input, aliases)] = public_options(options, document, aliases);
  return state;
}

}  // namespace

Aliases aliases_in(const Document& document) {
  std::set<std::string> names;
  for (const auto& [placement, tally] : *document.state->settled) {
    const Assignment& one = placement.assignment;
    names.insert(one.input);
    if (one.series != one.channel) names.insert(one.series);  // A channel has its name in every export.
  }
  names.erase("");
  Aliases aliases;
  size_t number = 0;
  for (const std::string& name : names) {
    ++number;  // Also for the others, so that more known words change no number.
    if (!is_generic_name(name)) aliases[name] = fmt::format("unnamed-{}", number);
  }
  return aliases;
}

Document redacted(const Document& document, const std::string& source) {
  const Aliases aliases = aliases_in(document);
  // Exports take floats that were in memory for what they may have been made from.
  const bool is_of_memory = std::ranges::all_of(document.sources, [](auto& one) { return one == memory_label; });
  Document result = present(public_state(document, aliases), public_options(document.options, document, aliases),
                            {is_of_memory ? std::string(memory_label) : source},
                            document.is_partial() ? Extent::part : Extent::whole);
  if (document.is_partial() && !result.is_partial())
    result.warnings.push_back({std::string(partial_kind), "the result lacks some of its dataset's shards"});
  result.sampling = document.sampling;
  for (const Input& input : document.inputs) {
    const auto same = std::ranges::find(result.inputs, public_name(input.name, aliases), &Input::name);
    if (same != result.inputs.end()) same->sampling = input.sampling;
  }
  return result;
}

}  // namespace pixstat::inline saved
