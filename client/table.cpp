#include "client/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "client/class_table.hpp"
#include "client/columns.hpp"
#include "client/sections.hpp"
#include "core/base/text.hpp"
#include "core/document/results.hpp"
#include "core/document/summary.hpp"
#include "core/export/values.hpp"

namespace pixstat::inline client {
namespace {

std::string channel_rows(const Document& document) {
  const auto bound_text = [](std::optional<double> value) { return value ? fmt::format("{:.6g}", *value) : "-"; };
  const auto error_text = [](std::optional<double> error) {
    return error ? fmt::format(" ± {:#.2g}", *error) : " ± ?";
  };
  Rows rows{{"channel", "mean", "std", "min", "max", "pixels"}};
  for (size_t i = 0; i < document.channels.size(); ++i) {
    const Channel& channel = document.channels[i];
    rows.push_back({printable(channel.name), number_text(channel.mean), number_text(channel.std),
                    bound_text(channel.min), bound_text(channel.max), with_commas(channel.count)});
    if (!document.sampling) continue;
    rows.back()[1] += error_text(document.sampling->mean_error[i]);
    rows.back()[2] += error_text(document.sampling->std_error[i]);
  }
  return in_columns(rows);
}

/// A note for numbers that do not cover a whole dataset.
std::string caveat(const Document& document) {
  if (document.sampling) {
    return fmt::format("This is an estimate, from {} of {}; ± gives 95% intervals.\n", with_commas(document.used),
                       count_of(document.sampling->population, unit_noun(document)));
  }
  if (document.is_partial() && !document.options.shard) return "This is a partial merge: some shards are missing.\n";
  return document.options.shard
             ? fmt::format("This is only shard {}; combine the shards' documents with pixstat merge.\n",
                           document.options.shard->text())
             : "";
}

std::string line_to_paste(const Document& document) {
  std::vector<double> means;
  std::vector<double> stds;
  std::vector<std::string> flat;
  int digits = 6;
  for (const Channel& channel : document.channels) {
    const bool varies = channel.std > 0;
    means.push_back(channel.mean.value_or(0));
    stds.push_back(varies ? *channel.std : 1);
    // A mean far from zero needs more digits, so that its rounding error stays far below the std.
    while (digits < 17 && std::abs(means.back()) > stds.back() * std::pow(10, digits - 4)) ++digits;
    if (!varies) flat.push_back(printable(channel.name));
  }
  const std::string remark = flat.empty() ? "" : fmt::format("  # std 1 where it is 0 or unknown: {}", list_of(flat));
  return fmt::format("Normalize(mean=[{:.{}g}], std=[{:.6g}]){}\n", fmt::join(means, ", "), digits,
                     fmt::join(stds, ", "), remark);
}

std::string numbers_of(const Document& document, const std::string& sections) {
  const std::string distances = describe_split_distances(document);
  return fmt::format("{}\n{}Values are {}.\n{}{}\n{}", channel_rows(document), sections, describe_values(document),
                     distances.empty() ? "" : distances + '\n', caveat(document), line_to_paste(document));
}

}  // namespace

std::string render_table(const Document& document) {
  std::string text = describe_dataset(document) + "\n\n" + render_classes(document);
  if (!document.input.empty()) return text + numbers_of(document, render_sections(document) + render_audit(document));
  for (const Input& input : document.inputs) {
    const Document chosen = choose(document, input.name);
    text += fmt::format("{}Input {}:\n{}", &input == document.inputs.data() ? "" : "\n", printable(input.name),
                        numbers_of(chosen, render_sections(chosen)));
  }
  return text + (document.options.audit ? '\n' + render_audit(document) : "");
}

}  // namespace pixstat::inline client
