// The exports for people and spreadsheets, in the document's own units.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/export/normalization.hpp"
#include "core/export/values.hpp"

namespace pixstat {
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

Export write_markdown(const Normalization& normalization) {
  const std::string scaled = normalization.scale == 1 ? "x" : fmt::format("x / {}", normalization.scale);
  const std::optional<ClipRange>& clip = normalization.options.clip;
  std::string text = fmt::format(
      "## Normalization\n\nNormalize each {} `{}` value `x`{} as `({} - mean) / std`.\n\n"
      "| channel | mean | std |\n|---|--:|--:|\n{}\nMeasured with pixstat",
      normalization.is_rescaled ? "physical" : "stored", name_of(normalization.dtype),
      clip ? fmt::format(", {},", clipped_to(*clip)) : "", scaled,
      rows(with_names_as_code(normalization), "| {} | {:.9g} | {:.9g} |\n"));
  if (normalization.images) text += " over every pixel of " + count_of(*normalization.images, "image");
  if (normalization.fingerprint) text += fmt::format(" (dataset fingerprint `{}`)", normalization.fingerprint->text());
  Options shown = normalization.options;
  shown.key.clear();  // The only one that is the user's own text.
  if (const Json options = options_to_json(shown, OptionScope::document); !options.empty()) {
    text += fmt::format(", with the options `{}`", options.dump());
  }
  return {text + ".\n"};
}

}  // namespace pixstat
