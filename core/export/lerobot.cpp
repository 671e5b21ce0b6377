#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/document/results.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/writers.hpp"

namespace pixstat::inline exporting {
namespace {

/// Where a camera's frames are in the Parquet files, a scan reads the one column that --key names.
std::vector<Group> cameras_of(const Document& document) {
  if (!document.options.makes_groups() && has_groups(document)) return groups_of(document);
  if (document.options.key.empty() || frames_of(document) > 0) return {};
  return {{document.options.key, document.used, document.channels, document.used}};
}

/// Cameras that differ are inputs of their own, and one that records depth is left out. The file has them all.
std::vector<Document> parts_with_cameras(const Document& document) {
  if (!document.options.input.empty() || !document.state) return {document};
  std::vector<Document> parts;
  for (const Input& input : document.inputs) parts.push_back(choose(document, input.name));
  for (const Series& series : document.series) {
    if (series.role == Role::depth && !series.channels.empty()) parts.push_back(choose(document, series.name));
  }
  return parts;
}

/// Each has the shape (3, 1, 1) and values from 0 to 1, except `count`, which is of frames.
void add_cameras(const Document& document, Json& statistics) {
  const double factor = document.scale / 255;
  for (const Group& camera : cameras_of(document)) {
    const auto nested = [&](std::optional<double> Channel::*statistic) {
      Json values = Json::array();
      for (const Channel& channel : camera.channels)
        values.push_back(Json::array({Json::array({(channel.*statistic).value_or(0) * factor})}));
      return values;
    };
    statistics[camera.name] = {{"min", nested(&Channel::min)},
                               {"max", nested(&Channel::max)},
                               {"mean", nested(&Channel::mean)},
                               {"std", nested(&Channel::std)},
                               {"count", Json::array({camera.frames})}};
  }
}

Json statistics_by_camera(const Normalization& normalization) {
  std::vector<Document> parts = parts_with_cameras(normalization.document ? normalization.document() : Document());
  std::erase_if(parts, [](const Document& part) { return cameras_of(part).empty(); });
  if (parts.empty()) {
    throw Error(Failure::data,
                "lerobot needs a document with the numbers of each camera; scan the folder that holds meta and videos "
                "without the options group_by and layout, or name a column of images with the option key");
  }
  Json statistics = Json::object();
  for (const Document& part : parts) {
    if (part.dtype == SampleType::uint8 && part.channels.size() == 3) add_cameras(part, statistics);
  }
  if (statistics.empty())
    throw Error(Failure::data, "lerobot takes RGB of 8 bits; scan the cameras without the option color");
  return statistics;
}

/// 0 for a feature that is not a camera.
size_t channels_of_feature(const Json& feature) {
  return feature.is_object() && feature.contains("/mean/0/0/0"_json_pointer) ? feature.at("mean").size() : 0;
}

std::vector<std::string> lerobot_warnings() {
  return {"LeRobot trains with ImageNet's mean and std instead, unless you pass --dataset.use_imagenet_stats=false",
          "a dataset of version 2.1 takes its numbers from meta/episodes_stats.jsonl, and never from meta/stats.json"};
}

}  // namespace

Export write_lerobot(const Normalization& normalization) {
  return {statistics_by_camera(normalization).dump(4, ' ', false, Json::error_handler_t::replace) + '\n',
          lerobot_warnings()};
}

std::vector<std::string> update_lerobot(const Normalization& normalization, Json& stats) {
  const Json cameras = statistics_by_camera(normalization);
  for (const auto& [name, numbers] : cameras.items()) {
    if (!stats.contains(name) || channels_of_feature(stats[name]) == 0)
      throw BadFile(fmt::format("is not the stats.json of this dataset: it has no camera {}", printable(name)));
  }

  std::vector<std::string> warnings = lerobot_warnings();
  for (const auto& [name, feature] : stats.items()) {
    const size_t channels = channels_of_feature(feature);
    if (channels == 3 && cameras.contains(name)) {
      Json numbers = cameras.at(name);
      if (!feature.contains("count")) numbers.erase("count");  // Version 2.0 has none.
      feature.update(numbers);
    } else if (channels > 0) {
      warnings.push_back(fmt::format("the numbers of {} were kept, since {}", printable(name),
                                     channels == 3 ? "it is not in the document" : "they are not of RGB"));
    }
  }
  return warnings;
}

}  // namespace pixstat::inline exporting
