#include "pixstat/merge.hpp"

#include <fmt/format.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/document/choice.hpp"
#include "core/document/finalize.hpp"
#include "core/document/parts.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline document {
namespace {

/// As a scan of several folders would have them. A file's or a container's paths begin with its name already.
std::string named_path(const std::string& name, const std::string& path) {
  return join_path(!extension_of(name).empty() && is_within(path, name_in(name)) ? folder_of(name) : name, path);
}

void put_name_before_paths(const std::string& name, Tally& tally) {
  const auto named = [&](const std::string& path) { return named_path(name, path); };
  const Listed<Problem> problems = std::exchange(tally.problems, {});
  for (const Problem& problem : problems.values())
    tally.problems.offer({named(problem.path), problem.kind, problem.message});
  for (auto& [kind, paths] : tally.paths) {
    const FirstPaths plain = std::exchange(paths, {});
    for (const std::string& path : plain.values()) paths.offer(named(path));
  }
  for (auto& [kind, records] : tally.totals.images) {
    for (ImageRecord& record : records) record.path = named(record.path);
  }
  for (auto& [note, files] : tally.notes.files) {
    const size_t length = std::exchange(files.path, named(files.path)).size();
    files.within_at += files.path.size() - length;
  }
}

/// Those in which all parts must agree. The scale is left to the end, since its default depends on the whole.
Options shared_options(const Options& given) {
  Options options = select_options(
      given, [](const OptionSpec& spec) { return spec.effect == Effect::values || spec.effect == Effect::extras; });
  options.scale.reset();
  if (!options.mask.empty()) options.mask = "yes";  // Each dataset has its own folder of them.
  return options;
}

Error different_options(const std::string& first, const std::string& second, const std::string& differences) {
  return {Failure::data, fmt::format("{} and {} were scanned with different options: {}", first, second, differences)};
}

}  // namespace

struct Merger::Inputs {
  void check_options(const Options& given, const std::string& label);
  void check_scales(double default_scale) const;
  DatasetTally join_tallies(bool has_several_sources);

  std::optional<Options> options;
  std::string first_label;
  /// The first document to have each value of --scale.
  std::map<std::optional<double>, std::string> scales;
  Parts parts;
  /// By their sources, whose names are put before their paths if there turn out to be several.
  std::map<std::vector<std::string>, DatasetTally> tallies;
  std::map<std::string, Warning> settled_warnings;
  std::map<std::string, Options> input_options;
  /// The values of --input and --split. The result has them only if all documents have.
  std::set<std::pair<std::string, std::string>> choices;
  /// A shard without the evidence for its files' roles, which cannot join others that have labels or channel files.
  std::string roleless_shard;
};

void Merger::Inputs::check_options(const Options& given, const std::string& label) {
  if (!options) {
    options = select_options(
        given, [](const OptionSpec& spec) { return spec.effect < Effect::none && spec.effect != Effect::partition; });
    first_label = label;
  }
  const std::string differences = describe_differences(shared_options(*options), shared_options(given));
  if (!differences.empty()) throw different_options(first_label, label, differences);
  if (options->mask != given.mask || !describe_differences(picks_of(*options), picks_of(given)).empty())
    options = shared_options(*options);
  scales.emplace(given.scale, label);
  options->scale = scales.begin()->first;
}

void Merger::Inputs::check_scales(double default_scale) const {
  const auto& [first, label] = *scales.begin();
  for (const auto& [scale, other_label] : scales) {
    if (scale.value_or(default_scale) != first.value_or(default_scale))
      throw different_options(label, other_label, describe_differences({.scale = first}, {.scale = scale}));
  }
}

DatasetTally Merger::Inputs::join_tallies(bool has_several_sources) {
  std::vector<std::string> spellings;
  for (const auto& [sources, tally] : tallies) spellings.insert(spellings.end(), sources.begin(), sources.end());
  const std::vector<std::string> names = distinct_names(spellings);

  DatasetTally all;
  size_t at = 0;
  for (auto& [sources, tally] : tallies) {
    if (has_several_sources && sources.size() == 1) {
      for (auto& [key, series] : tally.series) put_name_before_paths(names[at], series);
      const auto skipped = std::exchange(tally.skipped_files, {});
      for (const SkippedFile& file : skipped.values())
        tally.skipped_files.offer({named_path(names[at], file.path), file.what});
    }
    at += sources.size();
    all.merge(std::exchange(tally, {}));
  }
  return all;
}

Merger::Merger() : inputs_(std::make_unique<Inputs>()) {}
Merger::Merger(const Merger& other) : inputs_(std::make_unique<Inputs>(*other.inputs_)) {}
Merger::~Merger() = default;

Merger& Merger::operator=(const Merger& other) {
  if (this != &other) *inputs_ = *other.inputs_;
  return *this;
}

void Merger::add(const Document& document, const std::string& label) {
  if (document.sampling || document.options.sample > 0) {
    throw Error(
        Failure::data,
        fmt::format("{} is an estimate from a sample, which cannot be merged; scan without the option sample", label));
  }
  if (!document.state) throw Error(Failure::usage, label + " has no state; it must come from a scan, a merge or JSON");
  const State& state = *document.state;
  inputs_->check_options(options_of_input(state, document.options, ""), label);
  inputs_->choices.emplace(document.options.input, document.options.split);
  for (const auto& [name, own] : state.input_options) {
    const Options& first = inputs_->input_options.try_emplace(name, own).first->second;
    const std::string differences = describe_differences(shared_options(first), shared_options(own));
    if (!differences.empty()) throw different_options(inputs_->first_label, label, differences);
  }
  inputs_->parts.add(document, label);
  inputs_->tallies[document.sources].merge(tally_of(document));
  if (document.is_partial() && state.unsettled.series.empty() && document.used > 0) inputs_->roleless_shard = label;
  for (const Warning& warning : state.settled_warnings) {
    Warning& kept = inputs_->settled_warnings.try_emplace(warning.kind, warning).first->second;
    if (warning.message < kept.message) kept = warning;
  }
}

Document Merger::finish(bool partial, bool strict) {
  Inputs& inputs = *inputs_;
  if (!inputs.options) throw Error(Failure::usage, "there is nothing to merge");
  inputs.options->strict = strict;
  const std::string missing = inputs.parts.missing();
  if (!missing.empty() && !partial) {
    throw Error(
        Failure::data,
        fmt::format("the set lacks {}; add what is missing, or merge only these with the option partial", missing));
  }

  std::tie(inputs.options->input, inputs.options->split) =
      inputs.choices.size() == 1 ? *inputs.choices.begin() : std::pair<std::string, std::string>();
  State state{.input_options = inputs.input_options, .parts = inputs.parts.sets()};
  if (!state.input_options.empty()) state.input_options[""] = *inputs.options;
  std::set<std::string> distinct;
  for (const PartSet& set : state.parts) distinct.insert(set.sources.begin(), set.sources.end());
  auto sources = state.parts.size() == 1 ? state.parts.front().sources : std::vector(distinct.begin(), distinct.end());
  state.unsettled = inputs.join_tallies(distinct.size() > 1);
  for (const auto& [kind, warning] : inputs.settled_warnings) {
    // A glob may have matched in another scan's source.
    if (kind != idle_glob_kind || state.parts.size() == 1) state.settled_warnings.push_back(warning);
  }

  Document document =
      finalize(std::move(state), *inputs.options, std::move(sources), missing.empty() ? Extent::whole : Extent::part);
  inputs.check_scales(KindGroup::default_scale({.type = document.dtype}));
  if (!inputs.roleless_shard.empty() && !document.series.empty()) {
    throw Error(Failure::data, fmt::format("{} is from an earlier release, which counted labels and channel files as "
                                           "images; scan that shard again",
                                           inputs.roleless_shard));
  }
  if (!missing.empty()) document.warnings.push_back({std::string(partial_kind), "these numbers lack " + missing});
  return document;
}

}  // namespace pixstat::inline document
