#include "core/scan/survey.hpp"

#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/dataset/lists/file_list.hpp"
#include "core/dataset/lists/yolo.hpp"
#include "core/document/choice.hpp"
#include "core/document/finalize.hpp"
#include "core/formats/registry.hpp"
#include "core/layout/project.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline scanning {
namespace {

/// The same files, without the work that only results need.
ScanRequest without_extras(ScanRequest request) {
  Options& options = request.options;
  options.preprocessing = {};
  options.histogram = options.covariance = options.audit = options.manifest = options.classes = false;
  options.quantiles.clear();
  options.group_by = 0;
  options.group_column = "";
  request.cache = nullptr;
  return request;
}

DatasetTally run_early_pass(const ScanRequest& request, Sampler sampler, const std::stop_token& stop,
                            PassPlan plan = {}) {
  Progress unwatched;
  sampler.seed = request.options.seed;
  plan.sampler = std::move(sampler);
  return run_pass(without_extras(request), plan, stop, unwatched);
}

DatasetTally list_files(const ScanRequest& request, const std::stop_token& stop,
                        std::shared_ptr<GlobWatch> globs = nullptr) {
  return run_early_pass(request, {[](const UnitId& /*id*/, uint64_t /*hash*/) { return false; }}, stop,
                        {.globs = std::move(globs)});
}

/// Decodes the first examples of each series.
DatasetTally probe(const ScanRequest& request, const DatasetTally& listed, const std::stop_token& stop) {
  std::set<std::string, std::less<>> paths;
  for (const auto& [key, series] : listed.series) {
    size_t taken = 0;
    for (const Example& example : series.evidence.examples.values()) {
      if (taken++ < probed_images) paths.insert(example.path);
    }
  }
  const auto takes = [&](const UnitId& id, uint64_t /*hash*/) {
    return paths.contains(request.sources.size() > 1 ? id.path : id.within());
  };
  return run_early_pass(request, {takes}, stop);
}

/// With one pass, which takes all that `store` wants, and enough of each other series to learn its role.
DatasetTally read_labels(const ScanRequest& request, LabelStore& store, const std::stop_token& stop) {
  const SeriesNamer namer = namer_of(request);
  ProbeGate gate;
  const auto takes = [&](const UnitId& id, uint64_t /*hash*/) {
    const SeriesPlace place = place_of(id, namer);
    const std::string_view path = std::string_view(id.path).substr(place.named_at);
    if (store.wants(place.key)) return true;
    if (!(id.is_member() || might_be_image(id.path)) || !gate.wants(place.key, place.rank, path)) return false;
    gate.note_probed(place.key, place.rank, path);
    return true;
  };
  return run_early_pass(request, {.takes = takes, .is_predictable = false}, stop, {.labels = &store});
}

/// None for a colour, since a mask's rule takes only numbers.
std::optional<int64_t> ignore_label_of(const ScanRequest& request, const DatasetTally& tally) {
  Legends legends;
  const auto& described = tally.legends.described.values();
  if (!described.empty()) legends.described.offer(*described.begin());
  if (request.project) legends.declared.offer(request.project->legend);
  const std::optional<ClassValue> ignored = legends.common().ignored;
  return ignored && ignored->size() == 1 ? std::optional(ignored->front()) : std::nullopt;
}

}  // namespace

std::vector<std::string> labels_of(const ScanRequest& request) {
  std::vector<std::string> labels;
  for (const Source& source : request.sources) labels.push_back(source.label);
  if (labels.empty()) labels.push_back(request.options.list);
  return labels;
}

DatasetTally survey(const ScanRequest& request, const std::stop_token& stop, std::shared_ptr<GlobWatch> globs) {
  return probe(request, list_files(request, stop, std::move(globs)), stop);
}

void SamplePlan::lend_evidence(DatasetTally& sampled) const {
  for (const auto& [key, series] : survey.series) {
    if (series.evidence.looks.values().empty()) continue;
    SeriesEvidence& evidence = sampled.of(key).evidence;
    evidence.looks.merge(series.evidence.looks);
    for (const auto& [kind, images] : series.evidence.kinds) evidence.kinds[kind] += images;
  }
}

SamplePlan plan_sample(const ScanRequest& request, const std::stop_token& stop) {
  const Options& options = request.options;
  const DatasetTally listed = list_files(request, stop);
  SamplePlan plan{.survey = listed.series.size() > 1 ? probe(request, listed, stop) : listed};
  const auto layout = std::make_shared<DatasetLayout>(layout_of(plan.survey, options, labels_of(request), false));
  // Each channel is drawn from by itself, since a few of all units would miss most of them.
  const auto owner = [chosen = options.input](const Assignment& assignment) {
    const bool is_apart = !assignment.is_counted() || assignment.series == chosen || assignment.role == Role::channel;
    return is_apart ? assignment.series : assignment.input;
  };
  std::map<std::string, Draw> hashes;
  std::set<std::string> counted{options.input};
  for (const auto& [key, series] : listed.series) {
    const Placed* const placed = layout->placed.find(key);
    if (placed == nullptr || !is_in_split(placed->split, options.split)) continue;
    const std::string name = owner(placed->assignment);
    hashes[name].merge(series.sample);
    if (placed->assignment.is_counted() || (options.classes && placed->assignment.role == Role::labels))
      counted.insert(name);
  }
  std::map<std::string, uint64_t> thresholds;
  for (const auto& [name, draw] : hashes)
    thresholds[name] = draw.threshold(counted.contains(name) ? options.sample : probed_images);
  plan.sampler = {[namer = namer_of(request), layout, owner, thresholds](const UnitId& id, uint64_t hash) {
                    const Placed* const placed = layout->placed.find(place_of(id, namer).key);
                    const auto threshold =
                        placed != nullptr ? thresholds.find(owner(placed->assignment)) : thresholds.end();
                    return threshold != thresholds.end() && hash <= threshold->second;
                  },
                  options.seed};
  return plan;
}

std::unique_ptr<LabelStore> collect_labels(const ScanRequest& request, const std::stop_token& stop) {
  ScanRequest whole = without_extras(request);
  for (Source& source : whole.sources) {
    if (is_yolo_name(source.location) && !is_folder(source)) source = yolo_folder(source, Storage(request));
  }
  if (const auto list = list_of(request); list && whole.sources.empty())
    whole.sources = {dataset_folder_of(list->file, Storage(request))};
  whole.options.include = {};
  if (!whole.options.list.empty()) whole.options.where = {};  // They may be of the list's columns.
  whole.options.list = whole.options.list_column = "";
  whole.options.shard.reset();
  auto labels = std::make_unique<LabelStore>(namer_of(whole), request.options.exif, std::nullopt, std::nullopt);
  const DatasetTally tally = read_labels(whole, *labels, stop);
  const DatasetLayout layout = layout_of(tally, whole.options, labels_of(whole), false);
  const auto is_label = [](const auto& series) { return series.second.assignment.role == Role::labels; };
  if (std::ranges::none_of(layout.placed, is_label)) {
    throw Error(Failure::data,
                "the option foreground found no labels that pair with the images in " +
                    quoted_list(labels_of(request), 3) +
                    "; scan the folder that holds both, or name the masks' folder with the option mask",
                {without_option("foreground")});
  }
  // Only now is it known whether there are labels without a word, or a label for pixels to ignore, which few have.
  const std::optional<int64_t> ignored = ignore_label_of(request, tally);
  const auto was_missed = [&](const auto& series) { return is_label(series) && !labels->wants(series.first); };
  if (ignored || std::ranges::any_of(layout.placed, was_missed)) {
    labels = std::make_unique<LabelStore>(namer_of(whole), request.options.exif, ignored, layout);
    read_labels(whole, *labels, stop);
  }
  labels->settle(layout);
  return labels;
}

}  // namespace pixstat::inline scanning
