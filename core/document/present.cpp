#include "core/document/present.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/checks/suspect_values.hpp"
#include "core/conventions/splits.hpp"
#include "core/document/choice.hpp"
#include "core/document/classes.hpp"
#include "core/document/inputs.hpp"
#include "core/document/kind_warnings.hpp"
#include "core/document/refusals.hpp"
#include "core/document/summary.hpp"

namespace pixstat::inline document {
namespace {

/// Appends those of which there is none of that kind yet.
void add_warnings(std::vector<Warning>& warnings, const std::vector<Warning>& more) {
  for (const Warning& warning : more) {
    if (std::ranges::count(warnings, warning.kind, &Warning::kind) == 0) warnings.push_back(warning);
  }
}

void add_counts(const Tally& tally, const KindGroup& kinds, Listed<Problem>& problems, Document& document) {
  problems.merge(tally.problems);
  document.failed += tally.failed;
  for (const auto& [kind, totals] : tally.totals.kinds) {
    if (kinds.has(kind)) {
      document.used += totals.images;
      document.used_by_kind[kinds.counted_as(kind)] += totals.images;
      document.fingerprint += totals.fingerprint;
      continue;
    }
    document.failed += totals.images;
    const std::string message =
        fmt::format("it is {}, and the dataset is {}", kind.plain().text(), kinds.kind().text());
    for (const std::string& path : tally.paths_of(kind)) problems.offer({path, ProblemKind::mismatch, message});
  }
}

void check_choice(const Settled& settled, const Options& options) {
  const std::vector<std::string> splits = split_names_in(settled);
  const auto is_there = [&](std::string_view name) {
    return name == all_splits || std::ranges::count(splits, name) > 0;
  };
  if (!options.split.empty() && std::ranges::none_of(split(options.split, ','), is_there)) {
    throw Error(Failure::usage,
                fmt::format("there is no split '{}'; {}", options.split,
                            splits.empty() ? "the dataset has no splits, such as folders named train and val"
                                           : "the splits are " + list_of(splits)),
                {{{{"split", ""}}, "without this option"}});
  }
  std::vector<std::string> names = input_names(settled, options.split);
  for (const auto& [placement, tally] : settled) {
    const std::string& series = placement.assignment.series;
    if (is_in_split(placement.split, options.split) && !series.empty() && std::ranges::count(names, series) == 0)
      names.push_back(series);
  }
  if (!options.input.empty() && std::ranges::count(names, options.input) == 0)
    throw Error(Failure::usage, printable(no_such("input", options.input, names)));
}

std::string chosen_input(const Document& document) {
  if (!document.options.input.empty() || document.inputs.size() > 1) return document.options.input;
  return document.inputs.empty() ? std::string(lone_input) : document.inputs.front().name;
}

std::string chosen_split(const Settled& settled, const Options& options) {
  if (split_names_in(settled).empty()) return "";
  const auto is_left_out = [](const auto& entry) {
    return entry.first.assignment.is_counted() && !entry.first.split.is_default;
  };
  if (!options.split.empty()) return options.split;
  return std::string(std::ranges::any_of(settled, is_left_out) ? split_names.front() : all_splits);
}

/// Only where the user has named the files, or turned the layout off.
std::optional<Warning> splits_warning(const Settled& settled, const Options& options) {
  std::set<std::string> counted;
  for (const auto& [placement, tally] : settled) {
    if (placement.assignment.is_counted() && placement.split.is_default) counted.insert(placement.split.name);
  }
  counted.erase("");
  if (!options.split.empty() || counted.erase(std::string(split_names.front())) == 0 || counted.empty())
    return std::nullopt;
  return Warning{std::string(splits_kind),
                 fmt::format("{} images were counted too, and normalization should come from the training split alone",
                             fmt::join(counted, " and ")),
                 {{{{"split", "train"}}, "the training split alone"}}};
}

Warning inputs_warning(const std::vector<Input>& inputs) {
  constexpr size_t max_advised = 12;
  std::vector<std::string> names;
  Warning warning{std::string(inputs_kind)};
  for (const Input& input : inputs) {
    names.push_back(input.name);
    if (names.size() <= max_advised)
      warning.advice.push_back({{{"input", input.name}}, printable(list_of(input.patterns, 2))});
  }
  warning.message = printable(fmt::format("the dataset has {}, each with its own mean and std: {}",
                                          count_of(inputs.size(), "input"), list_of(names)));
  return warning;
}

std::vector<Warning> layout_warnings(const Document& document, const Settled& settled) {
  std::vector<Warning> warnings;
  const auto is_left_out = [](const Series& series) {
    return !series.is_counted() && series.role != Role::stray && series.images > 0;
  };
  std::vector<Series> named = document.series;
  if (document.inputs.size() > 1) std::erase_if(named, [](const Series& series) { return series.is_counted(); });
  if (document.options.input.empty() && std::ranges::any_of(named, is_left_out))
    warnings.push_back({std::string(labels_kind), describe_roles(named, unit_noun(document))});
  if (document.input.empty()) warnings.push_back(inputs_warning(document.inputs));
  if (document.options.covariance && channel_files_of(settled, document.input).size() > 1) {
    warnings.push_back(
        {"no_covariance",
         "there is no covariance, because each channel is a file, a variable or a level of its own and is read "
         "by itself; save each sample's channels in one TIFF or array"});
  }
  return warnings;
}

void warn_of_empty_channels(Document& document) {
  std::vector<std::string> names;
  for (const Channel& channel : document.channels) {
    if (channel.count == 0) names.push_back(printable(channel.name));
  }
  constexpr std::string_view why = "all are masked, background, nodata or NaN";
  if (names.size() == document.channels.size()) {
    document.warnings.push_back({std::string(no_values_kind), fmt::format("no pixel was counted: {}", why)});
  } else if (!names.empty() && !document.sampling) {
    document.warnings.push_back(
        {"empty_channels", fmt::format("no value in channel {} was counted: {}", list_of(names), why)});
  }
}

/// The inputs that a document's counts and warnings are of.
std::vector<std::string> counted_inputs(const Document& document) {
  if (!document.input.empty()) return {document.input};
  std::vector<std::string> names;
  for (const Input& input : document.inputs) names.push_back(input.name);
  return names;
}

/// What was said of the files that are in no series.
Tally loose_files(const Settled& settled) {
  const auto loose = settled.find({});
  return loose != settled.end() ? loose->second : Tally();
}

QuestionContext context_of(const Settled& settled, const Options& options) {
  QuestionContext context{.has_axes = !options.axes.empty()};
  for (const auto& [placement, tally] : settled) {
    if (!placement.assignment.is_counted()) continue;
    for (const auto& [kind, paths] : tally.paths) {
      // A series with a question may have other images too, but which is not known.
      if (tally.questions.empty() && !paths.values().empty()) context.others.push_back(*paths.values().begin());
    }
  }
  return context;
}

void choose_in(Document& document, State& state, Extent extent) {
  const Settled& settled = *state.settled;
  document.inputs = inputs_of(state, document.options, extent == Extent::listing);
  document.input = chosen_input(document);
  document.split = chosen_split(settled, document.options);
  document.options = options_of_input(state, document.options, document.input);
  state.counted =
      document.input.empty() ? Tally() : joined(settled, document.input, document.options.split, document.options);
}

/// Adds the classes. A lone series without any says nothing that the document does not.
void finish_series(Document& document, const State& state, Extent extent) {
  std::vector<Series>& all = document.series;
  if (document.options.classes && extent != Extent::listing)
    add_warnings(document.warnings, add_classes(document, state, extent == Extent::part));
  const auto shows_labels = [&](const Series& series) {
    return (series.name == document.input || (series.is_counted() && series.input == document.input)) &&
           (series.role == Role::labels || series.has_classes());
  };
  if (blends_labels(document.options) && std::ranges::any_of(all, shows_labels))
    add_warnings(document.warnings, {blended_labels_warning()});
  if (all.size() == 1 && all[0].role == Role::images && !all[0].has_classes()) all.clear();
}

}  // namespace

Document present(State state, const Options& options, std::vector<std::string> sources, Extent extent) {
  const Settled& settled = *state.settled;
  if (extent != Extent::part && !input_names(settled, all_splits).empty()) check_choice(settled, options);
  Document document{.options = options, .sources = std::move(sources), .series = all_series_of(state, options)};
  choose_in(document, state, extent);

  Tally all = loose_files(settled);
  Listed<Problem> problems;
  std::vector<Warning> of_kinds;
  std::vector<Warning> of_values;
  for (const std::string& name : counted_inputs(document)) {
    const Options own = options_of_input(state, options, name);
    const Tally other = document.input.empty() ? joined(settled, name, options.split, own) : Tally();
    const Tally& tally = document.input.empty() ? other : state.counted;
    const KindGroup kinds(tally.totals.kinds, own);
    add_counts(tally, kinds, problems, document);
    all.notes.merge(tally.notes);
    all.questions.merge(tally.questions.that_matter(kinds.images(tally.totals.kinds)));
    if (extent != Extent::listing) add_warnings(of_kinds, kind_warnings(tally, kinds));
    add_warnings(of_values,
                 warnings_of(suspicions_in(tally, kinds), kinds.images(tally.totals.kinds), kinds.kind().type));
    if (document.input.empty()) continue;
    document.channels = named_channels(tally, kinds);
    document.scale = kinds.scale();
    document.dtype = kinds.kind().type;
    if (options.sample > 0)
      document.sampling = tally.sample.estimate(kinds, document.channels, document.used + document.failed);
  }
  if (!all.questions.empty() && extent != Extent::part) throw all.questions.error(context_of(settled, options));
  document.problems.assign(problems.values().begin(), problems.values().end());
  for (const auto& [what, count] : state.unsettled.skipped) document.skipped += count;
  const auto& skipped = state.unsettled.skipped_files.values();
  document.skipped_files.assign(skipped.begin(), skipped.end());

  // Where the paths tell a validation split, a table most likely says the same.
  if (std::ranges::count(split_names_in(settled), split_names[1]) > 0) all.notes.files.erase(Note::splits_in_list);
  for (const auto& more : {all.notes.warnings(), of_kinds, layout_warnings(document, settled), state.settled_warnings})
    add_warnings(document.warnings, more);
  if (const auto warning = splits_warning(settled, options)) add_warnings(document.warnings, {*warning});
  if (extent != Extent::listing) refuse_if_unfit(document, state.unsettled, all.notes, extent == Extent::part);
  if (extent != Extent::listing) add_warnings(document.warnings, of_values);
  finish_series(document, state, extent);
  if (extent == Extent::whole && !document.input.empty()) warn_of_empty_channels(document);
  document.state = std::make_shared<State>(std::move(state));
  return document;
}

void restore_inputs(Document& document, State& state) {
  choose_in(document, state, Extent::whole);
}

Document choose(const Document& document, std::string_view input, std::string_view split) {
  Options options = document.options;
  if (!input.empty()) options.input = input;
  if (!split.empty()) {
    options.split = known_split_choice(split).value_or("");
    if (options.split.empty())
      throw Error(Failure::usage,
                  printable(no_such("split", split, {"train", "val", "test", std::string(all_splits)})));
  }
  const bool keeps_split = options.split == document.options.split || options.split == document.split;
  if (options.split == document.options.split && (input.empty() || input == document.input)) return document;
  if (!document.state)
    throw Error(Failure::usage, "these numbers are only for one input and split; give the whole document of the scan");
  try {
    check_choice(*document.state->settled, options);
  } catch (const Error& error) {
    throw Error(error.failure(), error.what());  // Its advice is for a scan.
  }
  Document chosen =
      present(*document.state, options, document.sources, document.is_partial() ? Extent::part : Extent::whole);
  const auto partial = std::ranges::find(document.warnings, partial_kind, &Warning::kind);
  if (partial != document.warnings.end()) chosen.warnings.push_back(*partial);
  // A document that was read has the errors of its own split, but not the images that they come from.
  for (const Input& own : keeps_split ? document.inputs : std::vector<Input>()) {
    const auto same = std::ranges::find(chosen.inputs, own.name, &Input::name);
    if (same != chosen.inputs.end()) same->sampling = own.sampling;
    if (own.name == chosen.input) chosen.sampling = own.sampling;
  }
  return chosen;
}

void require_one_input(const Document& document) {
  if (!document.channels.empty() || document.inputs.size() < 2) return;
  std::vector<std::string> names;
  for (const Input& input : document.inputs) names.push_back(input.name);
  throw Error(Failure::usage,
              printable("the result has several inputs; choose one with the option input: " + list_of(names)));
}

}  // namespace pixstat::inline document
