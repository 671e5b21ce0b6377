#include "client/sections.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "client/columns.hpp"
#include "core/base/text.hpp"
#include "core/document/audit.hpp"
#include "core/document/distribution.hpp"
#include "core/document/results.hpp"

namespace pixstat::inline client {
namespace {

constexpr size_t max_groups = 40;
constexpr size_t max_columns = 4;
constexpr size_t max_covariance_channels = 13;
constexpr size_t max_named = 3;
constexpr size_t max_blocks = 64;

template <class Items, class Text>
std::string first_few(const Items& items, size_t max_items, Text text) {
  std::vector<std::string> words;
  for (size_t i = 0; i < std::min(items.size(), max_items); ++i) words.push_back(text(items[i]));
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string group_section(const Document& document) {
  const std::vector<Group> groups = groups_of(document);
  const auto numbers = [](const Group& group, auto statistic) {
    return first_few(group.channels, max_columns,
                     [&](const Channel& channel) { return number_text(channel.*statistic); }) +
           (group.channels.size() > max_columns ? ", ..." : "");
  };
  Rows rows{{"group", "images", "mean", "std"}};
  for (const Group& group : std::span(groups).first(std::min(groups.size(), max_groups))) {
    rows.push_back({printable(group.name), with_commas(group.images), numbers(group, &Channel::mean),
                    numbers(group, &Channel::std)});
  }
  if (groups.size() <= max_groups) return in_columns(rows);
  return in_columns(rows) +
         fmt::format("and {} more; use --json to see them all\n", with_commas(groups.size() - max_groups));
}

/// A row for each channel, and a column for each of the matrix's rows.
std::string matrix_section(const Document& document, std::vector<std::string> heading, const Matrix& matrix) {
  Rows rows{std::move(heading)};
  for (size_t i = 0; i < document.channels.size(); ++i) {
    rows.push_back({printable(document.channels[i].name)});
    for (const auto& values : matrix) rows.back().push_back(number_text(values.at(i)));
  }
  return in_columns(rows);
}

std::string quantile_section(const Document& document) {
  std::vector<std::string> heading{"quantile"};
  for (const double share : document.options.quantiles) heading.push_back(fmt::format("{}", share));
  double error = 0;
  for (size_t i = 0; i < document.channels.size(); ++i) error = std::max(error, Distribution(document, i).error());
  return matrix_section(document, heading, quantiles_of(document)) +
         (error > 0 ? fmt::format("Each quantile is within {:.2g} of the exact one.\n", error) : "");
}

std::string covariance_section(const Document& document) {
  if (document.channels.size() > max_covariance_channels)
    return "The covariance is too wide to show; use --json to see it.\n";
  std::vector<std::string> heading{"covariance"};
  for (const Channel& channel : document.channels) heading.push_back(printable(channel.name));
  return matrix_section(document, heading, covariance_of(document));
}

std::string blocks_of(const std::vector<uint64_t>& counts) {
  constexpr std::array<std::string_view, 9> blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const size_t bins_per_block = (counts.size() + max_blocks - 1) / max_blocks;
  std::vector<Uint128> heights((counts.size() + bins_per_block - 1) / bins_per_block);
  for (size_t i = 0; i < counts.size(); ++i) heights[i / bins_per_block] += counts[i];
  const Uint128 highest = std::max<Uint128>(*std::max_element(heights.begin(), heights.end()), 1);
  std::string line;
  for (size_t i = 0; i < max_blocks; ++i) {  // Fewer bins are stretched to the full width.
    const Uint128 height = heights[i * heights.size() / max_blocks];
    line += blocks.at(static_cast<size_t>((height * 8 + highest - 1) / highest));
  }
  return line;
}

std::string histogram_section(const Document& document) {
  Rows rows;
  for (size_t i = 0; i < document.channels.size(); ++i) {
    const Channel& channel = document.channels[i];
    const Distribution::Bins bins = Distribution(document, i).bins();
    if (bins.counts.empty()) continue;
    const double last = document.dtype == SampleType::uint8 ? 255 / document.scale : channel.max.value_or(0);
    rows.push_back({printable(channel.name), fmt::format("{:.4g}", bins.start), blocks_of(bins.counts),
                    fmt::format("{:.4g}", last)});
  }
  return in_columns(rows);
}

std::string duplicate_lines(const Audit& audit) {
  if (audit.duplicates.empty())
    return fmt::format("duplicates  none{}\n", audit.blank_images > 1 ? ", apart from blank images" : "");
  const auto& [bytes, pixels, near] = audit.sets_by_kind;
  std::string text = fmt::format(
      "duplicates  {} in {}, {} across splits, {} across classes\n            sets by kind: {} same bytes, {} same "
      "pixels, {} near\n",
      count_of(audit.surplus_images, "extra image"), count_of(audit.duplicate_sets, "set"),
      with_commas(audit.sets_across_splits), with_commas(audit.sets_across_classes), with_commas(bytes),
      with_commas(pixels), with_commas(near));
  for (const Audit::Copies& set : std::span(audit.duplicates).first(std::min(audit.duplicates.size(), max_named))) {
    std::string remarks = set.across_splits ? " (across splits)" : "";
    if (set.across_classes) remarks += " (across classes)";
    text += fmt::format("            {}{}\n", printable(list_of(set.paths, max_named)), remarks);
  }
  return text + "            --manifest FILE.csv lists them all, and pixstat clean drops them\n";
}

std::string audit_section(const Document& document) {
  const Audit audit = audit_of(document);
  if (audit.widths.empty()) return "";
  const auto range = [](const std::vector<double>& spread, int digits) {
    return fmt::format("{1:.{0}g} to {2:.{0}g}, median {3:.{0}g}", digits, spread.front(), spread.back(),
                       spread.at(spread.size() / 2));
  };
  const auto size = [](const Audit::Size& of) {
    return fmt::format("{}x{}{} ({})", of.width, of.height, of.depth > 0 ? fmt::format("x{}", of.depth) : "",
                       with_commas(of.images));
  };
  std::string text =
      fmt::format("sizes       {} distinct; most often {}\nwidth       {}\nheight      {}\naspect      {}\n",
                  with_commas(audit.distinct_sizes), first_few(audit.common_sizes, max_named, size),
                  range(audit.widths, 7), range(audit.heights, 7), range(audit.aspect_ratios, 3));
  if (!audit.depths.empty()) text += fmt::format("depth       {}\n", range(audit.depths, 7));
  const auto add = [&](std::string_view title, const std::vector<Audit::Named>& images, std::string_view measure) {
    for (size_t i = 0; i < std::min(images.size(), max_named); ++i) {
      text += fmt::format("{:<12}{} ({} {:.3g})\n", i == 0 ? title : "", printable(images[i].path), measure,
                          images[i].value);
    }
  };
  add("darkest", audit.darkest, "mean");
  add("brightest", audit.brightest, "mean");
  add("flattest", audit.flattest, "std");
  add("unusual", audit.unusual, "z");
  const auto percent = [](std::optional<double> share) { return share ? fmt::format("{:.2f}%", 100 * *share) : "-"; };
  if (!document.channels.empty() && audit.clipped_low.at(0)) {
    text += fmt::format("clipped     low {}; high {}\n", first_few(audit.clipped_low, max_covariance_channels, percent),
                        first_few(audit.clipped_high, max_covariance_channels, percent));
  }
  if (audit.blank_images > 0) {
    text += fmt::format("blank       {}, first {}\n", count_of(audit.blank_images, "image"),
                        printable(audit.first_blank.front()));
  }
  return text + duplicate_lines(audit);
}

}  // namespace

std::string render_sections(const Document& document) {
  const Options& options = document.options;
  std::string text;
  if (options.histogram) text += histogram_section(document) + '\n';
  if (!options.quantiles.empty()) text += quantile_section(document) + '\n';
  if (options.covariance) text += covariance_section(document) + '\n';
  if (has_groups(document)) text += group_section(document) + '\n';
  return text;
}

std::string render_audit(const Document& document) {
  return document.options.audit ? audit_section(document) + '\n' : "";
}

}  // namespace pixstat::inline client
