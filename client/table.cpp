#include "client/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "client/columns.hpp"
#include "client/sections.hpp"
#include "core/base/text.hpp"
#include "core/document/results.hpp"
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
                       count_of(document.sampling->population, "image"));
  }
  if (document.is_partial() && !document.options.shard) return "This is a partial merge: some shards are missing.\n";
  return document.options.shard
             ? fmt::format("This is only shard {}; combine the shards' documents with pixstat merge.\n",
                           document.options.shard->text())
             : "";
}

/// "500 images: 492 RGB + 8 gray, 1 left out".
std::string what_was_found(const Document& document) {
  std::vector<std::pair<Kind, uint64_t>> kinds(document.used_by_kind.rbegin(), document.used_by_kind.rend());
  std::stable_sort(kinds.begin(), kinds.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  const bool has_channel_files = std::ranges::count(document.series, Role::channel, &Series::role) > 0;
  std::vector<std::string> parts;
  for (const auto& [kind, count] : kinds) {
    std::string name = kind.family == Family::rgb ? "RGB" : "gray";
    if (kind.family == Family::bands) name = "with " + count_of(has_channel_files ? 1 : kind.channels, "band");
    if (kind.type != document.dtype) name += fmt::format(" ({})", name_of(kind.type));
    parts.push_back(fmt::format("{} {}", with_commas(count), name));
  }
  std::string text =
      fmt::format("{}{}{}", count_of(document.used, "image"), parts.empty() ? "" : ": ", fmt::join(parts, " + "));
  if (const uint64_t frames = frames_of(document); frames > 0)
    text += fmt::format(", with {} of video", count_of(frames, "frame"));
  if (document.failed > 0) text += fmt::format(", {} left out", with_commas(document.failed));
  if (document.skipped > 0) text += fmt::format(", {} skipped", count_of(document.skipped, "other file"));
  return text;
}

std::string layout_line(const Document& document) {
  return document.series.empty() ? "" : fmt::format("Layout: {}.\n", describe_series(document.series));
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

}  // namespace

std::string render_table(const Document& document, const ScanCommand& command) {
  std::string text =
      fmt::format("{}\n{}{}\n{}Values are {}.\n{}\n", channel_rows(document), render_sections(document),
                  what_was_found(document), layout_line(document), describe_values(document), caveat(document));
  for (const Warning& warning : document.warnings) {
    if (warning.kind != "masks") continue;
    if (warning.advice.empty())
      return text + "These numbers seem to include masks. Remove the source that contains them.\n";
    return text + "These numbers seem to include masks. For the images alone:\n" +
           command.with(warning.advice.front()).text() + '\n';
  }
  return text + line_to_paste(document);
}

}  // namespace pixstat::inline client
