#include "core/document/gates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/document/json_fields.hpp"

namespace pixstat::inline document {
namespace {

constexpr std::array all_gate_specs{
    GateSpec{"max_shift", &Gates::max_shift, 0, "X", "fail if the mean of a channel changes by more than X stds",
             "a number of stds"},
    GateSpec{"max_std_ratio", &Gates::max_std_ratio, 1, "X",
             "fail if the std of a channel grows or shrinks by more than the factor X", "a factor from 1, such as 1.1"},
    GateSpec{"max_wasserstein", &Gates::max_wasserstein, 0, "X",
             "fail if the Wasserstein distance of a channel is greater than X", "a distance in the documents' units"},
    GateSpec{"min_images", &Gates::min_images, 0, "N", "fail if the second dataset has fewer than N images",
             "a number of images"},
    GateSpec{"max_count_change", &Gates::max_count_change, 0, "X",
             "fail if the number of images changes by more than the fraction X, such as 0.05 for 5%",
             "a fraction, such as 0.05 for 5%"}};

}  // namespace

void GateSpec::set(Gates& gates, std::string_view value, std::string_view shown_name) const {
  if (!((gates.*limit = parse_number<double>(value)) >= least)) {
    throw Error(Failure::usage,
                fmt::format("{} takes {}, not '{}'", shown_name, expected, printable(value.substr(0, 80))));
  }
}

std::span<const GateSpec> gate_specs() {
  return all_gate_specs;
}

Json gates_to_json(const Gates& gates) {
  Json json = Json::object();
  for (const GateSpec& spec : gate_specs()) {
    const std::optional<double>& limit = gates.*spec.limit;
    // Nothing passes an infinite maximum, and JSON has no number for it.
    if (limit && std::isfinite(*limit)) json[spec.name] = json_number(*limit);
  }
  if (gates.same_data) json["same_data"] = true;
  return json;
}

Gates gates_from_json(const Json& json) {
  if (!json.is_object()) throw Error(Failure::usage, R"(gates takes an object, such as {"max_shift": 0.1})");
  Gates gates;
  for (const auto& [name, value] : json.items()) {
    const auto* const spec = std::ranges::find(all_gate_specs, name, &GateSpec::name);
    if (spec != all_gate_specs.end()) {
      if (!value.is_null()) spec->set(gates, value.dump(), name);
    } else if (name == "same_data") {
      if (!value.is_boolean()) throw Error(Failure::usage, "same_data takes true or false");
      gates.same_data = value;
    } else {
      std::vector<std::string> names = column(all_gate_specs, &GateSpec::name);
      names.emplace_back("same_data");
      throw Error(Failure::usage, no_such("gate", name, names));
    }
  }
  return gates;
}

std::vector<FailedGate> Gates::judge(const Comparison& comparison, const Document& first,
                                     const Document& second) const {
  if (max_wasserstein && !comparison.has_distances)
    throw Error(Failure::data,
                "the option max_wasserstein needs two whole documents, both scanned with the option histogram");
  if (same_data && (first.fingerprint == Fingerprint() || second.fingerprint == Fingerprint()))
    throw Error(Failure::data,
                "the option same_data needs the fingerprints of both datasets, but one document has none");

  std::vector<FailedGate> failed;
  using Row = Comparison::Row;
  const auto judge_channels = [&](const char* gate, std::string_view measure, std::optional<double> limit,
                                  std::optional<double> Row::*value, double (*size)(double)) {
    std::vector<std::string> past;
    for (const Row& row : comparison.rows) {
      if (limit && (row.*value ? size(*(row.*value)) > *limit : row.is_one_sided)) past.push_back(row.label());
    }
    if (!past.empty()) failed.push_back({gate, printable(fmt::format("{} {} in {}", measure, *limit, list_of(past)))});
  };
  const auto magnitude = [](double value) { return std::abs(value); };
  judge_channels("max_shift", "the shift is greater than", max_shift, &Row::shift, magnitude);
  judge_channels("max_std_ratio", "the std changes by a factor greater than", max_std_ratio, &Row::std_ratio,
                 [](double ratio) { return std::max(ratio, 1 / ratio); });
  judge_channels("max_wasserstein", "the Wasserstein distance is greater than", max_wasserstein, &Row::wasserstein,
                 magnitude);

  const auto before = static_cast<double>(first.used);
  const auto after = static_cast<double>(second.used);
  if (min_images > after)
    failed.push_back({"min_images", fmt::format("the second dataset has {}, fewer than {}",
                                                count_of(second.used, "image"), *min_images)});
  if (max_count_change && std::abs(after - before) / before > *max_count_change) {
    failed.push_back(
        {"max_count_change", fmt::format("the number of images changes from {} to {}, by more than {:g}%",
                                         with_commas(first.used), with_commas(second.used), 100 * *max_count_change)});
  }
  if (same_data && (first.fingerprint != second.fingerprint || first.used != second.used))
    failed.push_back({"same_data", "the two datasets do not have the same images"});
  return failed;
}

Json write_verdict(const Comparison& comparison, const Document& first, const Document& second,
                   const std::vector<FailedGate>& failed) {
  Json json = Json::parse(write_comparison(comparison));
  json["images"] = {first.used, second.used};
  json["ok"] = failed.empty();
  json["failed"] = column(failed, [](const FailedGate& gate) {
    return Json{{"gate", gate.gate}, {"message", gate.message}};
  });
  return json;
}

}  // namespace pixstat::inline document
