#include "pixstat/merge.hpp"

#include <fmt/core.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/document/finalize.hpp"

namespace pixstat {
namespace {

/// Undoes finalize, as far as that made decisions which only the whole can make.
void take_back(const Document& document, Tally& tally) {
  tally.state.merge(document.state);
  if (document.skipped > 0) tally.add_skipped("other file", document.skipped);
  std::map<Kind, std::set<std::string>> named;
  for (const Problem& problem : document.problems) {
    const std::optional<Kind> kind = kind_left_out(problem);
    kind ? void(named[*kind].insert(problem.path)) : tally.problems.offer(problem);
  }
  uint64_t failed = document.failed;
  for (const auto& [kind, totals] : document.state.kinds) {
    if (!document.used_by_kind.contains(kind)) failed -= std::min(failed, totals.images);
    std::set<std::string>& paths = named[kind];
    if (const auto first = document.first_paths.find(kind); first != document.first_paths.end()) {
      paths.insert(first->second.begin(), first->second.end());
    }
    if (paths.empty())
      paths.insert(fmt::format("({} in {})", count_of(totals.images, "image"), list_of(document.sources, 3)));
    for (const std::string& path : paths) tally.paths[kind].offer(path);
  }
  tally.failed += failed;
}

/// As a scan of several folders would have them. A file's or a container's paths begin with its name already.
void put_name_before_paths(const std::string& name, Tally& tally) {
  const auto named = [&](const std::string& path) {
    return join_path(!extension_of(name).empty() && is_within(path, name_in(name)) ? folder_of(name) : name, path);
  };
  const SmallestValues<Problem> problems = std::exchange(tally.problems, {});
  for (const Problem& problem : problems.values())
    tally.problems.offer({named(problem.path), problem.kind, problem.message});
  for (auto& [kind, paths] : tally.paths) {
    const SmallestValues<std::string> plain = std::exchange(paths, {});
    for (const std::string& path : plain.values()) paths.offer(named(path));
  }
  for (auto& [kind, records] : tally.state.images) {
    for (ImageRecord& record : records) record.path = named(record.path);
  }
}

}  // namespace

void Merger::check_options(const Options& options, const std::string& label) {
  if (!options_) {
    options_ = options;
    options_->shard.reset();
    options_->seed = 0;
    first_label_ = label;
  }
  const std::string differences = describe_differences(without_picks(*options_), without_picks(options));
  if (!differences.empty()) {
    throw Error(Failure::data,
                fmt::format("{} and {} were scanned with different options: {}", first_label_, label, differences));
  }
  if (options_->mask != options.mask || !describe_differences(picks_of(*options_), picks_of(options)).empty())
    options_ = without_picks(*options_);
}

void Merger::add(const Document& document, const std::string& label) {
  if (document.sampling || document.options.sample > 0) {
    throw Error(Failure::data,
                fmt::format("{} is an estimate from a sample, which cannot be merged; scan without --sample", label));
  }
  check_options(document.options, label);
  parts_.add(document, label);
  take_back(document, tallies_[document.sources]);
  for (const Warning& warning : document.warnings) {
    const bool is_made_anew =
        warning.kind == partial_kind || warning.kind == mixed_depths_kind || warning.kind == no_values_kind;
    if (is_made_anew) continue;
    Warning& kept = warnings_.try_emplace(warning.kind, warning).first->second;
    if (warning.message < kept.message) kept = warning;
  }
}

Document Merger::finish(bool partial, bool strict) {
  if (!options_) throw Error(Failure::usage, "there is nothing to merge");
  options_->strict = strict;
  const std::string missing = parts_.missing();
  if (!missing.empty() && !partial) {
    throw Error(Failure::data,
                fmt::format("the set lacks {}; add what is missing, or --partial to merge what there is", missing));
  }
  std::vector<PartSet> parts = parts_.sets();
  std::set<std::string> sources;
  for (const PartSet& set : parts) sources.insert(set.sources.begin(), set.sources.end());
  std::vector<std::string> spellings;
  for (const auto& [own_sources, tally] : tallies_)
    spellings.insert(spellings.end(), own_sources.begin(), own_sources.end());
  const std::vector<std::string> names = distinct_names(spellings);
  Tally all;
  size_t at = 0;
  for (auto& [own_sources, tally] : tallies_) {
    if (sources.size() > 1 && own_sources.size() == 1) put_name_before_paths(names[at], tally);
    at += own_sources.size();
    all.merge(std::exchange(tally, {}));
  }
  Document document = finalize(std::move(all), *options_,
                               parts.size() == 1 ? parts.front().sources : std::vector(sources.begin(), sources.end()),
                               !missing.empty());
  for (const auto& [kind, warning] : warnings_) document.warnings.push_back(warning);
  if (!missing.empty()) document.warnings.push_back({std::string(partial_kind), "these numbers lack " + missing});
  document.parts = std::move(parts);
  return document;
}

}  // namespace pixstat
