#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/export/normalization.hpp"

namespace pixstat {

/// The normalization that one place in a release states: the model takes (stored / scale - mean) / std.
struct Statement {
  /// A file's name.
  std::string where;
  /// One number may stand for all channels. Either is empty if it is not stated.
  Numbers mean;
  Numbers std;
  /// None where the consumer leaves scaling to its loader, which for bytes divides by 255.
  std::optional<double> scale;
  /// False where normalization is switched off, whatever the numbers.
  bool applied = true;
  /// Set for pixstat's own record.
  std::optional<Normalization> record;

  bool is_complete() const { return !mean.empty() && !std.empty(); }
  /// "mean [0.5], std [0.5]".
  std::string text() const;
};

Statement statement_of(std::string where, const Normalization& normalization);

/// The tolerance around `value`: a fraction of the std, or without a std, the rounding error of six digits.
double tolerance_for(double value, double std, double part);

/// Whether the numbers that both state differ by at most 1% of the channel's std, in stored units. `unit` is the
/// default for a missing scale.
bool agree(const Statement& a, const Statement& b, double unit);

/// Of a JSON number or array of numbers; empty for null. Throws std::exception.
Numbers numbers_in(const Json& json);

/// The statements in other file formats. `warnings` explain why the numbers may be incomplete. Both throw BadFile.
std::vector<Statement> statements_in_gguf(const std::string& path);
std::vector<Statement> statements_in_keras(const std::string& path, std::vector<std::string>& warnings);

}  // namespace pixstat
