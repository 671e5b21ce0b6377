// The exports for people and spreadsheets, in the document's own units.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/base/text.hpp"
#include "core/export/geometry.hpp"
#include "core/export/normalization.hpp"
#include "core/export/values.hpp"
#include "core/export/writers.hpp"

namespace pixstat::inline exporting {
namespace {

/// `row` takes a channel's name, its mean, its std and the scale.
std::string rows(const Normalization& normalization, std::string_view row) {
  const Numbers mean = normalization.mean(normalization.scale);
  const Numbers std = normalization.safe_std(normalization.scale);
  std::string text;
  for (size_t i = 0; i < mean.size(); ++i) {
    text += fmt::format(fmt::runtime(row), normalization.channels[i].name, mean[i], std[i], normalization.scale);
  }
  return text;
}

/// Markdown would make a link of www.example.org, and emphasis of _a_.
Normalization with_names_as_code(Normalization normalization) {
  for (Channel& channel : normalization.channels) {
    if (channel.name.find_first_of("._") != std::string::npos) channel.name = '`' + channel.name + '`';
  }
  return normalization;
}

}  // namespace

Export write_csv(const Normalization& normalization) {
  return {"channel,mean,std,scale\n" + rows(normalization, "{},{},{},{}\n")};
}

Export write_metrics(const Normalization& normalization) {
  // MLflow refuses most punctuation in a name, and DVC takes a dot for nesting.
  std::vector<std::string> names;
  for (const Channel& channel : normalization.channels) {
    std::string& name = names.emplace_back(channel.name);
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  }
  const bool are_distinct = std::set(names.begin(), names.end()).size() == names.size();
  Json metrics;
  for (const auto& [key, numbers] : {std::pair("mean_", normalization.mean(normalization.scale)),
                                     std::pair("std_", normalization.safe_std(normalization.scale))}) {
    for (size_t i = 0; i < numbers.size(); ++i)
      metrics[key + (are_distinct ? names[i] : std::to_string(i + 1))] = numbers[i];
  }
  metrics["scale"] = json_number(normalization.scale);
  if (normalization.images) metrics["images"] = *normalization.images;
  if (const auto& clip = normalization.options.clip)
    metrics.update({{"clip_low", clip->low}, {"clip_high", clip->high}});
  return {json_text(metrics)};
}

std::string markdown_table(const Normalization& normalization) {
  return "| channel | mean | std |\n|---|--:|--:|\n" +
         rows(with_names_as_code(normalization), "| {} | {:.9g} | {:.9g} |\n");
}

std::string markdown_origin(const Normalization& normalization) {
  if (normalization.origin == given_origin) return "These numbers were given, and not measured.";
  if (!normalization.origin.empty() && normalization.origin != dataset_origin)
    return fmt::format("These numbers are the preset `{}`.", safe_name(normalization.origin, 0));
  std::string text = "Measured with pixstat";
  if (normalization.images) text += " over every pixel of " + count_of(*normalization.images, "image");
  if (normalization.fingerprint) text += fmt::format(" (dataset fingerprint `{}`)", normalization.fingerprint->text());
  Options shown = normalization.options;
  shown.key.clear();  // The only one that is the user's own text.
  if (const Json options = options_to_json(shown, OptionScope::document); !options.empty()) {
    text += fmt::format(", with the options `{}`", options.dump());
  }
  return text + '.';
}

Export write_markdown(const Normalization& normalization) {
  const std::string scaled = normalization.scale == 1 ? "x" : fmt::format("x / {}", normalization.scale);
  const std::optional<ClipRange>& clip = normalization.options.clip;
  const Preprocessing& steps = normalization.options.preprocessing;
  return {fmt::format("## Normalization\n\n{}Normalize each {} `{}` value `x`{} as `({} - mean) / std`.\n\n{}\n{}\n",
                      steps.changes_size() ? "First " + describe_geometry(steps) + ". " : "",
                      normalization.is_rescaled ? "physical" : "stored", name_of(normalization.dtype),
                      clip ? fmt::format(", {},", clipped_to(*clip)) : "", scaled, markdown_table(normalization),
                      markdown_origin(normalization))};
}

}  // namespace pixstat::inline exporting
