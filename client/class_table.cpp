#include "client/class_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "client/columns.hpp"
#include "core/base/text.hpp"
#include "core/document/classes.hpp"

namespace pixstat::inline client {
namespace {

/// Enough for ADE20K's 150.
constexpr size_t max_class_rows = 160;

std::string class_rows(const std::vector<LabelClass>& classes) {
  double pixels = 0;
  for (const LabelClass& one : classes) pixels += static_cast<double>(one.pixels);
  Rows rows{{"class", "name", "pixels", "share", "images"}};
  for (const LabelClass& one : std::span(classes).first(std::min(classes.size(), max_class_rows))) {
    const double percent = 100 * static_cast<double>(one.pixels) / pixels;
    rows.push_back({class_value_text(one.value), printable(one.name), with_commas(one.pixels),
                    percent < 0.01 ? "<0.01%" : fmt::format("{:.2f}%", percent), with_commas(one.images)});
  }
  const bool has_names = std::ranges::any_of(classes, [](const LabelClass& one) { return !one.name.empty(); });
  for (size_t i = 0; i < rows.size() && !has_names; ++i) rows[i].erase(rows[i].begin() + 1);
  std::string text = in_columns(rows, has_names ? 2 : 1);
  if (classes.size() <= max_class_rows) return text;
  return text + fmt::format("and {} more; use --json to see them all\n", with_commas(classes.size() - max_class_rows));
}

}  // namespace

std::string render_classes(const Document& document) {
  std::string text;
  for (const Series& series : document.series) {
    if (!series.has_classes() || series.images == 0) continue;
    text +=
        fmt::format("Classes of {}{}:\n", printable(series.name), document.options.sample > 0 ? ", in the sample" : "");
    if (!series.classes.empty()) text += class_rows(series.classes);
    if (series.ignored) {
      text += fmt::format("Ignored: {}, with {} in {}.\n", list_of_classes({*series.ignored}),
                          count_of(series.ignored->pixels, "pixel"), count_of(series.ignored->images, "image"));
    }
    if (!series.missing_classes.empty()) text += fmt::format("Missing: {}.\n", list_of_classes(series.missing_classes));
    text += '\n';
  }
  return text;
}

}  // namespace pixstat::inline client
