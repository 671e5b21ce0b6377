#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/release/configs.hpp"
#include "core/release/statement.hpp"

namespace pixstat {

/// A record, and the weight files that it covers.
struct FoundRecord {
  Statement statement;
  std::vector<std::string> weights;
};

/// Everything that a model's file or folder states about its normalization.
struct Release {
  bool is_folder = false;
  /// A folder's files of weights by name, or the one file.
  std::vector<std::string> weights;
  std::vector<Config> configs;
  /// In model files' own formats, which pixstat does not write.
  std::vector<Statement> foreign;
  std::vector<FoundRecord> records;
  /// Reasons why the model's input may not be normalized with the stated numbers.
  std::vector<std::string> formula_warnings;
  /// Those, and all others.
  std::vector<std::string> warnings;

  /// Whether all its weights have the normalization inside.
  bool is_baked() const;
  /// What a loader would apply comes first, and pixstat's records last. A baked model's configs are ignored.
  std::vector<Statement> statements() const;
};

inline constexpr std::string_view folder_record_name = "pixstat.json";

/// `path` may also be a config or a record by itself. Throws Error.
Release read_release(const std::string& path);

/// The text of a record or a config, if there is such a file. Throws Error.
std::optional<std::string> read_json_file(const std::string& path);

/// One SHA-256 over the weights of these files, in their order. Throws Error.
std::string hash_weights(const std::vector<std::string>& paths);

}  // namespace pixstat
