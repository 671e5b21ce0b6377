#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/export/normalization.hpp"
#include "core/release/finding.hpp"

namespace pixstat {

/// How a loader departs from (x - mean) / std.
struct Formula {
  /// A sentence that says how.
  std::string reason;
  /// Subtracted before the mean.
  double offset = 0;
  bool divides_twice = false;
  bool ignores_numbers = false;
};

/// The normalization that one place in a release states: the model takes (stored / scale - mean) / std.
struct Statement {
  /// A file's path in the release.
  std::string where;
  /// One number may stand for all channels. They are in RGB order, whatever the file's. Either is empty if it is not
  /// stated.
  Numbers mean;
  Numbers std;
  /// None where the consumer leaves scaling to its loader, which for bytes divides by 255.
  std::optional<double> scale;
  /// False where normalization is switched off, whatever the numbers.
  bool applied = true;
  /// Set for pixstat's own record.
  std::optional<Normalization> record;
  Decoder decoder = Decoder::any_depth;
  std::optional<Formula> formula;
  /// "mean", "std" or both, where the file leaves them out and these are its loader's defaults.
  std::vector<std::string> defaulted;

  bool is_complete() const { return !mean.empty() && !std.empty(); }
  /// "mean [0.5], std [0.5]".
  std::string text() const;
};

Statement statement_of(std::string where, const Normalization& normalization);

/// As a share of a channel's std.
inline constexpr double usual_tolerance = 0.01;

/// The tolerance around `value`: a fraction of the std, or without a std, the rounding error of six digits.
double tolerance_for(double value, double std, double part);

/// Whether the numbers that both state differ by at most the tolerance, in stored units. `unit` is the default for a
/// missing scale.
bool agree(const Statement& a, const Statement& b, double unit, double tolerance = usual_tolerance);

/// Of a JSON number or array of numbers; empty for null. Throws std::exception.
Numbers numbers_in(const Json& json);

}  // namespace pixstat
