#include "pixstat/scan.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/base/address.hpp"
#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/conventions/companions.hpp"
#include "core/conventions/splits.hpp"
#include "core/dataset/companions.hpp"
#include "core/dataset/glob_watch.hpp"
#include "core/dataset/lists/excluded_paths.hpp"
#include "core/document/inputs.hpp"
#include "core/formats/tables/table.hpp"
#include "core/manifest/unit_log.hpp"
#include "core/options/table.hpp"
#include "core/project/resolving.hpp"
#include "core/scan/survey.hpp"

namespace pixstat::inline scanning {
namespace {

std::shared_ptr<GlobWatch> watch_of(const Options& options) {
  return std::make_shared<GlobWatch>(Filter(options.include, options.exclude));
}

void warn_of_idle_globs(const GlobWatch& globs, State& state) {
  if (const auto idle = globs.complaint()) state.settled_warnings.push_back({std::string(idle_glob_kind), *idle});
}

/// Only here is it known what the user would call a table that the scan has passed.
void advise_list(const ScanRequest& request, DatasetTally& tally) {
  for (auto& [key, series] : tally.series) {
    if (!request.options.list.empty()) series.notes.files.erase(Note::splits_in_list);
    const auto noted = series.notes.files.find(Note::splits_in_list);
    if (noted == series.notes.files.end()) continue;
    std::string_view path = noted->second.path;
    if (noted->second.within_at >= path.size()) continue;  // It is the source, and its reader has advised.
    if (is_table_name(folder_of(path))) path = folder_of(path);
    noted->second.advice.clear();
    if (request.sources.size() != 1 || is_stream(request.sources[0]) || noted->second.within_at > 0) continue;
    const Source list = place_in(request.sources[0], std::string(path));
    if (Storage(request).type_at(list) == FileType::file)
      noted->second.advice = {{{{"list", list.label}}, "with the table's splits"}};
  }
}

/// nnU-Net's imagesTr, scanned alone, is described by the file beside it.
std::vector<Description> descriptions_beside(const ScanRequest& request,
                                             bool (*is_described)(std::string_view name) = is_nnunet_folder) {
  std::vector<Description> descriptions;
  for (const Source& source : request.sources) {
    if (request.options.layout == LayoutMode::files || source.pipe || !is_folder(source)) continue;
    if (!is_described(name_in(canonical_location(source.location)))) continue;
    const Folder folder{Storage(request).tree_of(source), source};
    // Without one, the folder's name is enough to tell channels from frames.
    descriptions.push_back(description_at(folder, join_path("..", description_name)).value_or(Description()));
  }
  return descriptions;
}

/// So is labelsTr, whose files are no channels.
std::vector<Legend> legends_beside(const ScanRequest& request) {
  std::vector<Legend> legends;
  if (!request.options.classes) return legends;
  for (const Description& description : descriptions_beside(request, is_nnunet_label_folder)) {
    if (!description.legend.empty()) legends.push_back(description.legend);
  }
  return legends;
}

/// The sources, and the files of paths.
std::vector<Source> inputs_of(const ScanRequest& request) {
  std::vector<Source> inputs = request.sources;
  if (const auto list = list_of(request)) inputs.push_back(list->file);
  if (const auto file = exclusions_file_of(request)) inputs.push_back(*file);
  return inputs;
}

/// `reader` names what needs that.
void require_rereadable(const ScanRequest& request, std::string_view reader) {
  if (std::ranges::any_of(inputs_of(request), is_stream)) throw cannot_read_twice(reader);
}

void list_splits(const DatasetLayout& layout, DatasetSummary& listing) {
  const auto add_once = [](std::vector<std::string>& all, const std::string& one) {
    if (std::ranges::count(all, one) == 0) all.push_back(one);
  };
  for (const std::string_view name : split_names) {
    for (const auto& [key, placed] : layout.placed) {
      const std::string& glob = placed.split_pattern;
      if (placed.split.name != name) continue;
      if (key.given.row_split.name == name && glob.empty()) add_once(listing.splits, placed.split.name);
      if (glob.empty()) continue;
      add_once(listing.split_patterns[placed.split.name], glob);
      if (placed.assignment.is_counted())
        add_once(listing.splits, glob.substr(0, glob.size() - (glob.ends_with("/*") ? 2 : 0)));
    }
  }
}

/// The numbers of a few files would mislead.
DatasetSummary summary_of(Document document, DatasetSummary listing) {
  listing.series = all_series_of(*document.state, document.options);
  for (Series& series : listing.series) {
    for (Channel& channel : series.channels) channel = {channel.name};
  }
  listing.skipped = document.skipped;
  std::ranges::copy_if(document.warnings, std::back_inserter(listing.warnings), [](const Warning& warning) {
    return warning.kind != labels_kind && warning.kind != inputs_kind;
  });
  listing.inputs = document.inputs;
  if (!document.options.list.empty() && !document.problems.empty()) {
    const Problem& first = document.problems.front();
    listing.warnings.push_back(
        {"failed", fmt::format("could not use at least {} of the list, such as {}: {}",
                               count_of(document.failed, "file"), in_quotes(first.path), printable(first.message))});
  }
  document.failed = 0;
  document.used_by_kind.clear();
  listing.summary = describe_dataset(document);
  return listing;
}

void check_options(const ScanRequest& request) {
  const Options& options = request.options;
  const auto refuse_if = [](bool clashes, const char* message, std::vector<Advice> advice = {}) {
    if (clashes) throw Error(Failure::usage, message, std::move(advice));
  };
  refuse_if(request.sources.empty() && options.list.empty(), "there is nothing to scan");
  refuse_if(!options.list_column.empty() && options.list.empty(),
            "the option list_column names a column of a list, and no list is given", {without_option("list_column")});
  refuse_if(options.sample > 0 && options.shard, "samples cannot be merged, so a shard takes no sample",
            {without_option("shard"), without_option("sample")});
  refuse_if(options.foreground && !options.mask.empty(), "the options foreground and mask both say which pixels count",
            {without_option("mask"), without_option("foreground")});
  refuse_if(
      options.foreground && options.layout == LayoutMode::files,
      "the option foreground needs the dataset's own labels, which count as images with the option layout set to files",
      {without_option("layout")});
  refuse_if(!options.channel_pattern.empty() && (options.color == ColorMode::rgb || options.color == ColorMode::gray),
            "the option channel_pattern makes bands, which are neither RGB nor gray", {without_option("color")});
  refuse_if(options.blend && options.color == ColorMode::bands,
            "with the option color set to bands, alpha is counted as a band, but the option blend removes it",
            {without_option("blend"), without_option("color")});
  refuse_if(options.channels_first && !options.axes.empty(), "the option axes replaces the option channels_first",
            {without_option("channels_first")});
  check_preprocessing(request);
  if (options.sample > 0) blame_option("sample", [&] { require_rereadable(request, "the option sample"); });
  if (options.foreground) blame_option("foreground", [&] { require_rereadable(request, "the option foreground"); });
}

/// Only at the end is it known whether the chosen input and split are there.
Document finalize_as_asked(State state, const ScanRequest& request, Extent extent, const auto& on_settled) try {
  return finalize(std::move(state), without_folders(request.options), labels_of(request), extent, on_settled);
} catch (const Error& error) {
  std::vector<Advice> advice = error.advice();
  if (error.failure() != Failure::usage || !advice.empty()) throw;
  if (!request.options.input.empty()) advice.push_back(without_option("input"));
  if (!request.options.split.empty()) advice.push_back(without_option("split"));
  throw Error(error.failure(), error.what(), std::move(advice));
}

Document scan_resolved(const ScanRequest& request, const std::stop_token& stop, Progress* progress) {
  check_sources(request);
  if (request.cache == nullptr && !request.options.cache.empty()) {
    Cache cache(request.options.cache, [](const std::string& /*fault*/) {});  // A fault costs only time.
    ScanRequest cached = request;
    cached.cache = &cache;
    return scan_resolved(cached, stop, progress);
  }

  const Options& options = request.options;
  const std::vector<Description> descriptions = descriptions_beside(request);
  const std::unique_ptr<MaskSource> masks =
      options.foreground ? collect_labels(request, stop) : mask_folder_of(request, stop);
  PassPlan plan{.masks = masks.get(), .excluded = excluded_paths_of(request, stop), .globs = watch_of(options)};
  const auto sample = options.sample > 0 ? std::optional(plan_sample(request, stop)) : std::nullopt;
  if (sample) plan.sampler = sample->sampler;

  Progress unwatched;
  Fingerprint listed;
  State state = state_of(run_pass(request, plan, stop, progress != nullptr ? *progress : unwatched, &listed), request);
  if (sample) sample->lend_evidence(state.unsettled);
  for (const Description& description : descriptions) state.unsettled.add_description(description);
  for (const Legend& legend : legends_beside(request)) state.unsettled.legends.described.offer(legend);
  const bool is_projects_shard = options.shard && !options.project.empty();
  if (is_projects_shard) listed += Fingerprint::of(as_bytes(options.project));
  if (!options.list.empty() || is_projects_shard) state.listed = listed;
  if (const auto warning = plan.excluded && !options.shard ? plan.excluded->warning() : std::nullopt)
    state.settled_warnings.push_back(*warning);
  warn_of_idle_globs(*plan.globs, state);
  advise_list(request, state.unsettled);

  const auto hand_over_manifest = [&, units = std::exchange(state.unsettled.units, {})](const DatasetLayout& layout,
                                                                                        const State& settled) {
    if (options.manifest && request.on_manifest)
      request.on_manifest(Manifest(settled_rows(units, layout, settled, options, namer_of(request)), options.audit));
  };
  return finalize_as_asked(std::move(state), request, options.shard ? Extent::part : Extent::whole, hand_over_manifest);
}

DatasetSummary list_resolved(const ScanRequest& request, const std::stop_token& stop) {
  check_sources(request);
  require_rereadable(request, "a listing");
  const auto globs = watch_of(request.options);
  DatasetTally tally = survey(request, stop, globs);
  // A list may name files that do not exist.
  if (!request.options.list.empty()) {
    for (const auto& [key, series] : tally.series) tally.of(key).evidence.files -= series.failed;
  }
  State state = state_of(std::move(tally), request);
  warn_of_idle_globs(*globs, state);
  advise_list(request, state.unsettled);
  for (const Description& description : descriptions_beside(request)) state.unsettled.add_description(description);
  DatasetSummary listing;
  const auto take_splits = [&](const DatasetLayout& layout, const State& /*settled*/) { list_splits(layout, listing); };
  Document document = finalize_as_asked(std::move(state), request, Extent::listing, take_splits);
  return summary_of(std::move(document), std::move(listing));
}

}  // namespace

Document scan(const ScanRequest& request, const std::stop_token& stop, Progress* progress) {
  Document document;
  with_project(request, stop, [&](const ScanRequest& resolved) {
    if (progress != nullptr) progress->reset();
    document = scan_resolved(resolved, stop, progress);
  });
  return document;
}

DatasetSummary list_dataset(const ScanRequest& request, const std::stop_token& stop) {
  ScanRequest of_ls = request;
  of_ls.command = "ls";
  DatasetSummary listing;
  with_project(of_ls, stop, [&](const ScanRequest& resolved) { listing = list_resolved(resolved, stop); });
  return listing;
}

void check_sources(const ScanRequest& given) {
  const ScanRequest request = with_located_addresses(given);
  select_options(request.options, [](const OptionSpec& /*spec*/) { return true; });  // The table knows what is valid.
  // First, so that nothing is said of a path that is not allowed.
  const auto check = [&](const std::vector<Source>& places) {
    list_sources(places, std::nullopt, Storage(request), {});
  };
  check(request.sources);
  if (const auto list = list_of(request))
    blame_option(request.sources.empty() ? "" : "list", [&] { check({list->file}); });
  if (const auto file = exclusions_file_of(request)) blame_option("exclude_from", [&] { check({*file}); });
  if (!is_address(request.options.mask) && !is_address(request.mask_location)) mask_folder_of(request, {});
  check_options(request);
}

std::optional<uint64_t> bytes_to_scan(const ScanRequest& given, const std::stop_token& stop) try {
  const auto is_unknown = [](const Source& source) { return is_stream(source) || is_address(source.location); };
  // A pipe can be read only once, and a listing on a server has its price.
  if (std::ranges::any_of(given.sources, is_unknown) || is_unknown({"", given.options.config})) return std::nullopt;
  const ScanRequest request = under_project(with_located_addresses(given), stop);
  const std::optional<FileList> list = list_of(request);
  if (request.options.sample > 0 || request.options.fetch || (list && is_unknown(list->file))) return std::nullopt;

  const Storage storage(request);
  const Selection selection = selection_of(request.options);
  const auto feed = list_sources(request.sources, list, storage, selection);
  uint64_t total = 0;
  while (const auto item = feed->next()) {
    if (stop.stop_requested()) return std::nullopt;
    if (std::holds_alternative<Unread>(item->content)) continue;
    const std::string* const location = item->file() != nullptr ? item->file()->location() : nullptr;
    if (location == nullptr) return std::nullopt;  // Only its reader knows which of a store's files it needs.
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(*location, error);
    if (!error) total += size;
  }
  return total;
} catch (const std::exception&) {
  return std::nullopt;  // The scan itself will meet the same fault, and report it.
}

}  // namespace pixstat::inline scanning
