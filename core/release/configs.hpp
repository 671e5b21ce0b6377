#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/export/python_json.hpp"
#include "core/release/statement.hpp"

namespace pixstat {

/// A framework's JSON file that has, or would have, a place for the normalization.
class Config {
 public:
  /// The configs in a folder, highest priority first. A transformers model without one gets an empty config, whose file
  /// does not exist yet. Throws Error.
  static std::vector<Config> all_in(const std::string& folder);
  static bool is_name(std::string_view name);

  const std::string& path() const { return path_; }
  /// None if it has no numbers.
  const std::optional<Statement>& statement() const { return statement_; }
  /// The number of channels that the model receives, if the config states it.
  std::optional<size_t> channels() const { return channels_; }
  /// Set if the processor class does not compute (x - mean) / std.
  const std::optional<std::string>& formula_warning() const { return formula_warning_; }

  /// What stored values are divided by before this file's numbers apply.
  double divisor(const Normalization& normalization) const;
  /// The file's text with these numbers in it, and every other key kept. None if it has them already.
  std::optional<std::string> with(const Normalization& normalization) const;

 private:
  struct Form;
  Config(std::string path, std::string text, const Form& form);

  std::string path_;
  std::string text_;
  const Form* form_;
  std::optional<double> scale_;
  std::optional<size_t> channels_;
  std::optional<Statement> statement_;
  std::optional<std::string> formula_warning_;
};

}  // namespace pixstat
