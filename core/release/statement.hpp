#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/export/normalization.hpp"

namespace pixstat {

/// What one place in a release says: that the model takes (stored / scale - mean) / std.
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

/// How far a number may lie from `value`: a part of the std, or without one, what six digits leave open.
double slack_for(double value, double std, double part);

/// Whether each number that both state lies within 1% of the channel's std of the other, in stored units. `unit`
/// stands in for an unstated scale.
bool agree(const Statement& a, const Statement& b, double unit);

/// Of a JSON number or array of numbers; empty for null. Throws std::exception.
Numbers numbers_in(const Json& json);

/// What files of other formats say. `warnings` are of what keeps those numbers from telling all. Both throw BadFile.
std::vector<Statement> statements_in_gguf(const std::string& path);
std::vector<Statement> statements_in_keras(const std::string& path, std::vector<std::string>& warnings);

}  // namespace pixstat
