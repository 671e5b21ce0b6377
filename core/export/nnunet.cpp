#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/document/distribution.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/state.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/values.hpp"
#include "core/export/writers.hpp"

namespace pixstat::inline exporting {
namespace {

constexpr const char* intensities_key = "foreground_intensity_properties_per_channel";

Advice with_value_counts(const Options& options) {
  Advice advice{{{"histogram", "true"}}, "with value counts"};
  if (options.mask.empty() && options.layout == Options().layout)
    advice.options.emplace(advice.options.begin(), "foreground", "true");
  return advice;
}

/// The result's scale is 1, because nnU-Net's readers divide by nothing.
Document unscaled_document(const Normalization& normalization) {
  if (!normalization.document) {
    throw Error(Failure::data, "nnunet needs a whole document with value counts, which a record does not have",
                {with_value_counts({})});
  }
  Document document = normalization.document();
  if (!document.options.counts_values()) {
    throw Error(Failure::data, "nnunet needs percentiles, which a scan keeps only with the option histogram",
                {with_value_counts(document.options)});
  }
  document.options.scale = document.scale = 1;
  document.channels = KindGroup(document).channels(document.state->counted.totals.kinds);
  return document;
}

Json intensities_of(const Normalization& normalization) {
  const Document document = unscaled_document(normalization);
  const Numbers safe_std = normalization.safe_std(1);
  Json intensities = Json::object();
  for (size_t i = 0; i < document.channels.size(); ++i) {
    const Channel& channel = document.channels[i];
    const Distribution values(document, i);
    if (values.empty()) {
      throw Error(Failure::data, fmt::format("nnunet needs percentiles of every channel, and channel {} has no values",
                                             normalization.channels.at(i).name));
    }
    append_key(intensities, std::to_string(i),
               {{"max", or_null(channel.max)},
                {"mean", or_null(channel.mean)},
                {"median", values.linear_quantile(0.5)},
                {"min", or_null(channel.min)},
                {"percentile_00_5", values.linear_quantile(0.005)},
                {"percentile_99_5", values.linear_quantile(0.995)},
                {"std", safe_std.at(i)}});
  }
  return intensities;
}

std::vector<std::string> nnunet_warnings(const Normalization& normalization) {
  const Options& options = normalization.options;
  std::vector<std::string> warnings;
  if (!options.foreground)
    warnings.emplace_back("nnU-Net expects the numbers of labelled voxels only; scan with the option foreground");
  if (normalization.omits_ignore_label) {
    warnings.emplace_back(
        "these numbers leave out the voxels with the ignore label; nnU-Net's own fingerprint counts them as "
        "foreground, so it has other numbers, and writes them back if it is told to clean");
  }
  if (options.clip) {
    warnings.push_back(
        fmt::format("the dataset's numbers are for values {}, while nnU-Net takes its own before any clipping, and "
                    "then clips to the two percentiles",
                    clipped_to(*options.clip)));
  }
  warnings.emplace_back(
      "these numbers count each voxel once, so they differ from nnU-Net's own, which come from a sample that gives "
      "every case the same weight");
  return warnings;
}

}  // namespace

Export write_nnunet(const Normalization& normalization) {
  return {Json{{intensities_key, intensities_of(normalization)}}.dump(4) + '\n', nnunet_warnings(normalization)};
}

std::vector<std::string> update_nnunet(const Normalization& normalization, Json& fingerprint) {
  if (!fingerprint.value(intensities_key, Json()).is_object())
    throw BadFile(fmt::format("is not a fingerprint of nnU-Net v2: it has no {}", intensities_key));
  Json& existing = fingerprint[intensities_key];
  if (existing.size() != normalization.channels.size()) {
    throw BadFile(fmt::format("has {}, and the dataset has {}", count_of(existing.size(), "channel"),
                              normalization.channels.size()));
  }
  const Json intensities = intensities_of(normalization);
  for (const auto& [index, numbers] : intensities.items()) {
    if (!existing[index].is_object()) throw BadFile("has no intensity properties of channel " + index);
    existing[index].update(numbers);
  }
  return nnunet_warnings(normalization);
}

}  // namespace pixstat::inline exporting
