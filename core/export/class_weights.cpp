// Weights for a loss, from the classes of a dataset's labels.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/document/classes.hpp"
#include "core/document/classes_json.hpp"
#include "core/document/json_fields.hpp"
#include "core/export/writers.hpp"

namespace pixstat::inline exporting {
namespace {

/// As Eigen and Fergus define it: a class's share of the images that have it.
double frequency_of(const LabelClass& one) {
  return static_cast<double>(one.pixels) / static_cast<double>(one.pixels_of_images);
}

double median_frequency(const std::vector<LabelClass>& classes) {
  Numbers all(classes.size());
  std::ranges::transform(classes, all.begin(), frequency_of);
  std::ranges::sort(all);
  return (all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2;
}

/// A loss finds a class's weight by its number, so the ignore label takes up a place if it lies among them.
std::vector<LabelClass> weighted_classes(const Series& series) {
  std::vector<LabelClass> all = series.classes;
  all.insert(all.end(), series.missing_classes.begin(), series.missing_classes.end());
  const ClassValue highest = std::ranges::max(all, {}, &LabelClass::value).value;
  if (const auto& ignored = series.ignored;
      ignored && ignored->value.size() == 1 && ignored->value[0] >= 0 && ignored->value < highest)
    all.push_back({{ignored->value[0]}, ignored->name});
  std::ranges::sort(all, {}, &LabelClass::value);
  return all;
}

std::vector<std::string> weight_warnings(const Document& document, const Series& series,
                                         const std::vector<LabelClass>& all) {
  std::vector<std::string> warnings;
  if (!series.missing_classes.empty())
    warnings.push_back("a class without pixels has the weight 0: " + list_of_classes(series.missing_classes));
  if (all.front().value != ClassValue{0} || all.back().value != ClassValue{std::ssize(all) - 1})
    warnings.emplace_back("the classes are not numbered 0, 1, 2 and so on; the weights are in the order of \"values\"");
  for (const Warning& warning : document.warnings) {
    if (warning.kind == doubtful_classes_kind) warnings.push_back(warning.message);
  }
  return warnings;
}

}  // namespace

Export write_class_weights(const Normalization& normalization) {
  const Document document = normalization.document ? normalization.document() : Document();
  const Series& series = chosen_labels(document);
  if (series.classes.empty())
    throw Error(Failure::data,
                printable(fmt::format("the series {} has no labelled pixels in this split", series.name)));

  double pixels = 0;
  for (const LabelClass& one : series.classes) pixels += static_cast<double>(one.pixels);
  const auto count = static_cast<double>(series.classes.size());
  const double median = median_frequency(series.classes);
  const auto by_inverse = [&](const LabelClass& one) {
    return one.pixels > 0 ? pixels / (count * static_cast<double>(one.pixels)) : 0;
  };
  const auto by_median = [&](const LabelClass& one) { return one.pixels > 0 ? median / frequency_of(one) : 0; };

  const std::vector<LabelClass> all = weighted_classes(series);
  const Json json{{"series", series.name},
                  {"split", text_or_null(document.split)},
                  {"values", column(all, [](const LabelClass& one) { return write_class_value(one.value); })},
                  {"names", column(all, [](const LabelClass& one) { return text_or_null(one.name); })},
                  {"inverse_frequency", column(all, by_inverse)},
                  {"median_frequency", column(all, by_median)},
                  {"ignore_index", series.ignored ? write_class_value(series.ignored->value) : Json()}};
  return {json_text(json), weight_warnings(document, series, all)};
}

}  // namespace pixstat::inline exporting
