#include "client/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace pixstat {
namespace {

/// Six decimals, unless those would hide a small number or bloat a huge one.
std::string statistic_text(std::optional<double> value) {
  if (!value) return "-";
  const double size = std::abs(*value);
  return size == 0 || (size >= 1e-3 && size < 1e10) ? fmt::format("{:.6f}", *value) : fmt::format("{:.5e}", *value);
}

std::string channel_rows(const Document& document) {
  const auto bound_text = [](std::optional<double> value) { return value ? fmt::format("{:.6g}", *value) : "-"; };
  using Row = std::array<std::string, 6>;
  std::vector<Row> rows{{"channel", "mean", "std", "min", "max", "pixels"}};
  for (const Channel& channel : document.channels) {
    rows.push_back({printable(channel.name), statistic_text(channel.mean), statistic_text(channel.std),
                    bound_text(channel.min), bound_text(channel.max), with_commas(channel.count)});
  }
  std::array<size_t, 6> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) text += fmt::format("   {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

/// "500 images: 492 RGB + 8 gray, 1 left out".
std::string what_was_found(const Document& document) {
  std::vector<std::pair<Kind, uint64_t>> kinds(document.used_by_kind.rbegin(), document.used_by_kind.rend());
  std::stable_sort(kinds.begin(), kinds.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> parts;
  for (const auto& [kind, count] : kinds) {
    std::string name = kind.family == Family::rgb ? "RGB" : "gray";
    if (kind.family == Family::bands) name = "with " + count_of(kind.channels, "band");
    if (kind.type != document.dtype) name += fmt::format(" ({})", name_of(kind.type));
    parts.push_back(fmt::format("{} {}", with_commas(count), name));
  }
  std::string text = fmt::format("{}: {}", count_of(document.used, "image"), fmt::join(parts, " + "));
  if (document.failed > 0) text += fmt::format(", {} left out", with_commas(document.failed));
  if (document.skipped > 0) text += fmt::format(", {} skipped", count_of(document.skipped, "other file"));
  return text;
}

std::string line_to_paste(const Document& document) {
  std::vector<double> means;
  std::vector<double> stds;
  std::vector<std::string> flat;
  for (const Channel& channel : document.channels) {
    const bool varies = channel.std > 0;
    means.push_back(channel.mean.value_or(0));
    stds.push_back(varies ? *channel.std : 1);
    if (!varies) flat.push_back(printable(channel.name));
  }
  const std::string remark = flat.empty() ? "" : fmt::format("  # std 1 where it is 0 or unknown: {}", list_of(flat));
  return fmt::format("Normalize(mean=[{:.6g}], std=[{:.6g}]){}\n", fmt::join(means, ", "), fmt::join(stds, ", "),
                     remark);
}

}  // namespace

std::string render_table(const Document& document, const std::string& command) {
  std::string text =
      fmt::format("{}\n{}\nValues are {}{}.\n\n", channel_rows(document), what_was_found(document),
                  name_of(document.dtype), document.scale == 1 ? ", as stored" : fmt::format(" / {}", document.scale));
  for (const Warning& warning : document.warnings) {
    if (warning.kind != "masks" || warning.exclude.empty()) continue;
    text += "These numbers seem to include masks. For the images alone:\n" + command;
    for (const std::string& glob : warning.exclude) text += " --exclude " + shell_quoted(printable(glob));
    return text + '\n';
  }
  return text + line_to_paste(document);
}

}  // namespace pixstat
