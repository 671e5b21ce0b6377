#pragma once

#include <span>

#include "core/base/json.hpp"
#include "pixstat/compare.hpp"

namespace pixstat::inline document {

struct FailedGate {
  /// As in GateSpec.
  std::string gate;
  std::string message;
};

/// The limits that make a comparison fail.
struct Gates {
  std::optional<double> max_shift;
  std::optional<double> max_std_ratio;
  std::optional<double> max_wasserstein;
  std::optional<double> min_images;
  std::optional<double> max_count_change;
  bool same_data = false;

  /// Throws Error if the documents lack what a gate needs.
  std::vector<FailedGate> judge(const Comparison& comparison, const Document& first, const Document& second) const;
};

/// The one definition of a gate that takes a number, for flags and for JSON.
struct GateSpec {
  /// With underscores.
  std::string_view name;
  std::optional<double> Gates::*limit;
  double least;
  std::string_view value_name;
  std::string_view help;
  std::string_view expected;

  /// Throws Error, which calls it `shown_name`.
  void set(Gates& gates, std::string_view value, std::string_view shown_name) const;
};

std::span<const GateSpec> gate_specs();

/// Only those that are set.
Json gates_to_json(const Gates& gates);
/// Throws Error.
Gates gates_from_json(const Json& json);

/// Appends the comparison of one input to that of several. `input` names its rows.
void add_comparison(Comparison& all, Comparison one, const std::string& input);

/// What `pixstat compare --json` prints.
Json write_verdict(const Comparison& comparison, const Document& first, const Document& second,
                   const std::vector<FailedGate>& failed);

}  // namespace pixstat::inline document
