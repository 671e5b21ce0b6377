#include "core/scan/survey.hpp"

#include "core/base/text.hpp"
#include "core/dataset/lists/file_list.hpp"
#include "core/dataset/lists/yolo.hpp"
#include "core/document/finalize.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline scanning {
namespace {

using Thresholds = std::map<std::string, uint64_t>;

/// The same files, without the work that only results need.
ScanRequest without_extras(ScanRequest request) {
  Options& options = request.options;
  options.preprocessing = {};
  options.histogram = options.covariance = options.audit = options.manifest = false;
  options.quantiles.clear();
  options.group_by = 0;
  request.cache = nullptr;
  return request;
}

std::map<std::string, Draw> hashes_by_marker(const ScanRequest& request, const std::stop_token& stop) {
  Progress unwatched;
  std::map<std::string, Draw> hashes;
  const DatasetTally tally = run_pass(without_extras(request), {.thresholds = Thresholds()}, stop, unwatched);
  for (const auto& [key, series] : tally.series) hashes[key.marker].merge(series.sample);
  return hashes;
}

Survey probe(const ScanRequest& request, const std::map<std::string, Draw>& hashes, const std::stop_token& stop) {
  Thresholds thresholds;
  for (const auto& [marker, sample] : hashes) thresholds[marker] = sample.threshold(probed_images);
  Progress unwatched;
  const ScanRequest plain = without_extras(request);
  Survey found{run_pass(plain, {.thresholds = thresholds}, stop, unwatched)};
  found.layout = layout_of(found.tally, plain.options, labels_of(request), request.options.shard.has_value());
  return found;
}

}  // namespace

std::vector<std::string> labels_of(const ScanRequest& request) {
  std::vector<std::string> labels;
  for (const Source& source : request.sources) labels.push_back(source.label);
  if (labels.empty()) labels.push_back(request.options.list);
  return labels;
}

Survey survey(const ScanRequest& request, const std::stop_token& stop) {
  return probe(request, hashes_by_marker(request, stop), stop);
}

Thresholds sample_thresholds(const ScanRequest& request, const std::stop_token& stop) {
  const std::map<std::string, Draw> hashes = hashes_by_marker(request, stop);
  const DatasetLayout layout = hashes.size() > 1 ? probe(request, hashes, stop).layout : DatasetLayout();
  Draw counted;
  for (const auto& [marker, sample] : hashes) {
    if (!layout.left_out.contains(marker)) counted.merge(sample);
  }
  Thresholds thresholds;
  for (const auto& [marker, sample] : hashes) {
    thresholds[marker] =
        layout.left_out.contains(marker) ? sample.threshold(probed_images) : counted.threshold(request.options.sample);
  }
  return thresholds;
}

std::unique_ptr<LabelStore> collect_labels(const ScanRequest& request, const std::stop_token& stop) {
  ScanRequest whole = without_extras(request);
  for (Source& source : whole.sources) {
    if (is_yolo_name(source.location) && !is_folder(source)) source = yolo_folder(source, Storage(request));
  }
  if (const auto list = list_of(request); list && whole.sources.empty())
    whole.sources = {dataset_folder_of(list->file, Storage(request))};
  whole.options.include = {};
  whole.options.list = whole.options.list_column = "";
  whole.options.shard.reset();
  const auto read_labels = [&](LabelStore& store) {
    Progress unwatched;
    return run_pass(whole, {.thresholds = Thresholds(), .labels = &store}, stop, unwatched);
  };
  auto labels = std::make_unique<LabelStore>(request.options, std::nullopt);
  const DatasetTally tally = read_labels(*labels);
  const auto uncounted = layout_of(tally, whole.options, labels_of(whole), false).left_out;
  if (std::ranges::none_of(uncounted, [](const auto& series) { return series.second == Role::labels; })) {
    throw Error(Failure::data, "--foreground found no labels that pair with the images in " +
                                   printable(base::list_of(labels_of(request), 3)) +
                                   "; scan the folder that holds both, or name the masks' folder with --mask");
  }
  // Only now is it known whether the dataset has a label for pixels to ignore, which few have.
  if (const auto& descriptions = tally.descriptions.values();
      !descriptions.empty() && descriptions.begin()->ignore_label) {
    labels = std::make_unique<LabelStore>(request.options, descriptions.begin()->ignore_label);
    read_labels(*labels);
  }
  labels->settle(uncounted);
  return labels;
}

}  // namespace pixstat::inline scanning
