#include "core/scan/pass.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <filesystem>

#include "core/base/address.hpp"
#include "core/base/advice.hpp"
#include "core/base/blockers.hpp"
#include "core/base/memory.hpp"
#include "core/base/text.hpp"
#include "core/conventions/label_files.hpp"
#include "core/conventions/words.hpp"
#include "core/dataset/lists/excluded_paths.hpp"
#include "core/dataset/prefetch.hpp"
#include "core/formats/images/opencv.hpp"
#include "core/layout/project.hpp"
#include "core/options/table.hpp"
#include "core/project/finding.hpp"
#include "core/scan/examine.hpp"
#include "core/scan/mask_folder.hpp"
#include "core/scan/pipeline.hpp"
#include "core/scan/tally_memory.hpp"

namespace pixstat::inline scanning {
namespace {

/// A file and a helper process that is starting take eight, and half of all are left to others.
constexpr uint64_t descriptors_for_a_thread = 16;

uint64_t usable_threads(const Options& options) {
  const uint64_t most = std::min(threads_that_fit(), allow_all_descriptors() / descriptors_for_a_thread);
  return std::clamp<uint64_t>(most, 1, options.thread_count());
}

template <class Pattern>
void require_matches(const std::vector<Pattern>& patterns, uint64_t Given::*number, const DatasetTally& tally,
                     const std::string& label) {
  std::set<uint64_t> matched;
  std::string example;
  for (const auto& [key, series] : tally.series) {
    if (series.evidence.files > 0) matched.insert(key.given.*number);
    const auto& examples = series.evidence.examples.values();
    if (!examples.empty() && (example.empty() || key.given.*number == 0)) example = examples.begin()->path;
  }
  for (size_t i = 0; i < patterns.size() && !example.empty(); ++i) {
    if (matched.contains(i + 1)) continue;
    throw Error(Failure::data, printable(fmt::format("{}, line {}: {} matches no image, or only images that other "
                                                     "patterns have matched; it is compared with paths such as {}",
                                                     label, patterns[i].line, patterns[i].glob, example)));
  }
}

std::unique_ptr<Feed> feed_of(const std::optional<FileList>& list, Pass& pass) {
  const std::vector<Source>& sources = pass.request.sources;
  auto feed = list_sources(sources, list, pass.storage, pass.selection);
  const bool has_addresses = list && (pass.storage.fetches || is_address(list->file.location));
  if (!has_addresses && std::ranges::none_of(sources, is_address, &Source::location)) return feed;
  if (pass.cache.is_on()) feed = with_versions(std::move(feed), pass.storage.connections());
  return prefetched(std::move(feed), pass.storage.connections(),
                    [&pass](const Item& item) { return pass.is_blocked() || is_cached(item, pass); });
}

}  // namespace

SeriesNamer namer_of(const ScanRequest& request) {
  return SeriesNamer(request.options, request.sources.size() > 1, request.project);
}

State state_of(DatasetTally tally, const ScanRequest& request) {
  if (!request.options.shard) tally.inventory.check(request.options.keys());
  State state{.unsettled = std::move(tally), .is_upload = request.is_upload()};
  const std::shared_ptr<const Project>& project = request.project;
  if (!project) return state;
  if (!project->legend.empty()) state.unsettled.legends.declared.offer(project->legend);
  for (const auto& [name, options] : project->input_options) state.input_options[name] = without_folders(options);
  if (!state.input_options.empty()) state.input_options[""] = without_folders(request.options);
  if (project->is_narrowed) return state;
  require_matches(project->roles, &Given::role_pattern, state.unsettled, project->label);
  require_matches(project->splits, &Given::split_pattern, state.unsettled, project->label);
  return state;
}

CountOptions count_options_of(const Options& options) {
  return {.color = options.color,
          .blend = options.blend,
          .nodata = options.nodata,
          .nodata_high = options.nodata_high,
          .background = options.background,
          .stored = options.stored,
          .clip = options.clip,
          .preprocessing = options.preprocessing,
          .exif = options.exif,
          .histograms = options.counts_values(),
          .covariance = options.covariance,
          .audit = options.audit,
          .hashes = options.audit || options.manifest,
          .classes = options.classes,
          .opencv_resize = resize_with_opencv};
}

Selection selection_of(const Options& options) {
  return {Filter(options.include, options.exclude),
          {options.shard.value_or(Shard())},
          {.keys = options.keys(),
           .channels_first = options.channels_first,
           .axes = options.axes,
           .shape = options.shape,
           .stored = options.stored,
           .nodata = options.nodata,
           .frames = options.frames,
           .where = options.where,
           .group_column = options.group_column}};
}

Options without_folders(Options options) {
  options.list = name_in(options.list);
  options.config = name_in(options.config);
  options.project = without_secrets(std::move(options.project));
  options.exclude_from = name_in(options.exclude_from);
  if (!options.mask.empty())
    options.mask = (std::filesystem::absolute(options.mask) / "").lexically_normal().parent_path().filename();
  return options;
}

Error cannot_read_twice(std::string_view reader) {
  return {
      Failure::usage,
      fmt::format("{} reads its source twice, so it takes no standard input, pipe, upload or data in memory", reader)};
}

std::optional<FileList> list_of(const ScanRequest& request, Fingerprint* paths) {
  const std::string& list = request.options.list;
  if (list.empty()) return std::nullopt;
  return FileList{{list, request.list_location.empty() ? list : request.list_location},
                  paths,
                  request.options.list_column,
                  request.confines_list,
                  request.on_address};
}

std::optional<Source> exclusions_file_of(const ScanRequest& request) {
  const std::string& file = request.options.exclude_from;
  if (file.empty()) return std::nullopt;
  return Source{file, request.exclude_from_location.empty() ? file : request.exclude_from_location};
}

std::unique_ptr<MaskSource> mask_folder_of(const ScanRequest& request, const std::stop_token& stop) {
  const std::string& mask = request.options.mask;
  if (mask.empty()) return nullptr;
  const Source folder{mask, request.mask_location.empty() ? mask : request.mask_location};
  std::unique_ptr<MaskSource> masks;
  blame_option("mask", [&] {
    masks = open_mask_folder(folder, Storage(request, stop), request.options.exif, request.options.axes);
  });
  return masks;
}

std::shared_ptr<ExcludedPaths> excluded_paths_of(const ScanRequest& request, const std::stop_token& stop) {
  const std::optional<Source> file = exclusions_file_of(request);
  return file ? std::make_shared<ExcludedPaths>(*file, request.sources, Storage(request, stop)) : nullptr;
}

Pass::Pass(const ScanRequest& scan_request, const PassPlan& plan, Progress& counters)
    : request(scan_request),
      progress(counters),
      storage(request, stop.get_token()),
      project(request.project),
      namer(namer_of(request)),
      sampler(plan.sampler),
      selection(selection_of(request.options)),
      count_options(count_options_of(request.options)),
      tally_options{request.options.group_by, request.options.audit,
                    sampler ? std::max<uint64_t>(request.options.sample, probed_images) : 0,
                    request.options.layout == LayoutMode::automatic},
      cache(request.cache, request.options),
      source_names_labels(request.options.classes && request.sources.size() == 1 &&
                          is_label_source(request.sources[0].label)),
      masks(plan.masks),
      labels(plan.labels),
      excluded(plan.excluded ? plan.excluded : excluded_paths_of(request, stop.get_token())),
      reads_files(!cache.is_on()) {
  selection.excluded = excluded.get();
  selection.globs = plan.globs;
  selection.storage = &storage;
  selection.seeks_project = seeks_project(request);
  if (request.options.manifest) tally_options.spool = std::make_shared<Spool>("the manifest");
  selection.reading.seeks_labels = labels != nullptr;
  selection.reading.wants_labels = labels != nullptr || request.options.classes;
  if (sampler) selection.sampler = &*sampler;
  if (!project || project->input_options.empty()) return;
  for (const auto& [name, own] : project->input_options) {
    // An earlier pass has no use for extra results.
    Options options = own;
    const Options& scan = request.options;
    std::tie(options.histogram, options.quantiles, options.covariance, options.audit, options.manifest) =
        std::tie(scan.histogram, scan.quantiles, scan.covariance, scan.audit, scan.manifest);
    ReadOptions reading = selection_of(options).reading;
    reading.wants_labels = selection.reading.wants_labels;
    reading.seeks_labels = selection.reading.seeks_labels;
    input_options[name] = {count_options_of(options), reading, options_key(options, OptionScope::document)};
  }
  selection.own_reading = [this](const UnitId& file) {
    const OwnOptions* const own = own_options(place_of(file, namer).key);
    return own != nullptr ? &own->reading : nullptr;
  };
}

const OwnOptions* Pass::own_options(const SeriesKey& key) const {
  const auto own = key.given.assignment ? input_options.find(key.given.assignment->input) : input_options.end();
  return own != input_options.end() ? &own->second : nullptr;
}

LabelOdds Pass::label_odds(const SeriesKey& key, std::string_view path) const {
  if (!count_options.classes) return LabelOdds::never;
  if (const auto& given = key.given.assignment; given && given->role == Role::labels) return LabelOdds::likely;
  const bool has_word = source_names_labels || may_mark_labels(key.marker);
  return has_word && !has_image_word(name_in(folder_of(path))) ? LabelOdds::likely : LabelOdds::unknown;
}

void Pass::poll() const {
  if (stop.stop_requested() || (is_blocked() && progress.bytes > last_byte)) throw cancelled();
  Working::poll();
}

DatasetTally run_pass(const ScanRequest& request, const PassPlan& plan, const std::stop_token& stop, Progress& progress,
                      Fingerprint* listed) {
  Pass pass(request, plan, progress);
  const std::stop_callback pass_on(stop, [&] { pass.stop.request_stop(); });
  const std::optional<FileList> list = list_of(request, listed);
  const std::unique_ptr<Feed> feed = feed_of(list, pass);

  const uint64_t threads = usable_threads(request.options);
  std::optional<tbb::global_control> oversubscription;
  if (threads > tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)) {
    oversubscription.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }

  DatasetTally tally;
  HeldHistograms histograms;
  TallyMemory memory;
  Blockers blockers;
  const auto all_obstacles = [&](bool is_complete) {
    return tally.questions.empty() ? blockers.joined(is_complete)
                                   : blockers.joined(tally.question(request.options, is_complete), is_complete);
  };
  const auto is_blocked = [&] { return !blockers.empty() || !tally.questions.empty(); };
  const auto merge_or_block = [&](const Item& item, const Outcome& outcome) {
    try {
      record(item, outcome, pass.tally_options, tally);
      memory.follow(tally, outcome);
    } catch (const Error& error) {
      if (!blockers.add(error)) throw is_blocked() ? all_obstacles(/*is_complete=*/false) : error;
    }
    if (is_blocked() && !pass.is_blocked()) pass.last_byte = progress.bytes + limits::bytes_after_blocker;
  };
  const auto merge = [&](const Item& item, const Outcome& outcome) {
    try {
      merge_or_block(item, outcome);
    } catch (...) {
      pass.stop.request_stop();  // Everything before this item is done, and nothing after it matters.
      if (request.cache != nullptr) request.cache->flush();
      throw;
    }
  };
  // In a shared arena, a new scan would wait for a long one to end.
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    Pipeline(*feed, nullptr, pass, histograms, {merge}).run();
  });
  if (request.cache != nullptr) request.cache->flush();
  if (is_blocked()) throw all_obstacles(/*is_complete=*/true);
  histograms.add_to(tally);
  return tally;
}

}  // namespace pixstat::inline scanning
