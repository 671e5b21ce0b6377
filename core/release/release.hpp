#pragma once

#include <memory>

#include "core/release/loaders/loader.hpp"
#include "core/release/model_file.hpp"

namespace pixstat {

struct FoundRecord {
  Statement statement;
  /// The sets of files whose hash it may have. The second is what release 0.1 hashed, where that was another.
  std::vector<std::vector<std::string>> weights;
};

/// Everything that a model's file or folder states about its normalization.
struct Release {
  bool is_folder = false;
  /// The files of weights: those at a folder's top by name, and then those of its subfolders.
  std::vector<std::string> weights;
  /// Set if the release is one such file.
  std::shared_ptr<const ModelFile> file;
  std::vector<Config> configs;
  /// In model files' own formats, which pixstat does not write.
  std::vector<Statement> builtin;
  std::vector<FoundRecord> records;
  /// What is wrong or cannot be judged, whatever the dataset.
  Findings doubts;
  /// Those, and all other remarks.
  std::vector<std::string> warnings;
  /// All its weights normalize their input themselves, so the configs' numbers are not needed.
  bool normalizes_itself = false;

  /// What a loader would apply comes first, and pixstat's records last.
  std::vector<Statement> statements() const;
  /// The resize and crop of the first loader, if it says.
  std::optional<Preprocessing> geometry() const;
};

inline constexpr std::string_view folder_record_name = "pixstat.json";

/// `path` may also be a config or a record by itself. A folder's weights are added to `hash` while they are open.
/// Throws Error.
Release read_release(const std::string& path, Sha256* hash = nullptr);

/// The configs that a loader would use for this model file. Throws Error.
std::vector<Config> configs_beside(const std::string& model);
/// Whether its file exists, and rescales or normalizes.
bool changes_values(const Config& config);

/// The text of a record, if there is such a file. Throws Error.
std::optional<std::string> read_json_file(const std::string& path);

/// One SHA-256 over the weights of these files, in their order. Throws Error.
std::string hash_weights(const std::vector<std::string>& paths);

}  // namespace pixstat
