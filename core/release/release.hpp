#pragma once

#include <memory>

#include "core/release/loaders/loader.hpp"
#include "core/release/model_file.hpp"

namespace pixstat::inline release {

/// One input of a record.
struct FoundRecord {
  Statement statement;
  /// The sets of files whose hash it may have. The others are what earlier releases hashed.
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
  /// In code, cards and hyperparameters.
  std::vector<Statement> written;
  std::vector<FoundRecord> records;
  /// In the sections that `attach` has written into cards.
  std::vector<Statement> cards;
  /// Empty unless it has several inputs, or its record names one.
  std::vector<std::string> input_names;
  /// Those of its graphs that take images.
  std::vector<ModelInput> inputs;
  /// For each checkpoint that shows it: its path in the release, and the channels that its first convolution may take.
  std::vector<std::pair<std::string, std::set<size_t>>> first_channels;
  /// What is wrong or cannot be judged, whatever the dataset.
  Findings doubts;
  /// Other remarks.
  std::vector<std::string> warnings;
  /// All its weights normalize their input themselves, so the configs' numbers are not needed.
  bool normalizes_itself = false;

  /// Those for one input, or for all. What a loader would apply comes first, and what pixstat wrote last.
  std::vector<Statement> statements(std::string_view input = "") const;
  /// The first record's statement for it, if there is one.
  std::optional<Statement> record_for(std::string_view input) const;
  /// Throws Error if its graphs show that there is no such input.
  void check_input(std::string_view name) const;
  /// Throws Error if one of its checkpoints cannot be read.
  void require_readable() const;
  /// Whether the model clips this input by itself.
  bool clips(std::string_view input) const;
  /// The doubts, the warnings, and the places that disagree.
  std::vector<std::string> all_remarks() const;
  /// The resize and crop of the first loader, if it says.
  std::optional<Preprocessing> geometry() const;
};

inline constexpr std::string_view folder_record_name = "pixstat.json";

/// `path` may also be a config or a record by itself. A folder's weights are added to `hash` while they are open.
/// Throws Error.
Release read_release(const std::string& path, Sha256* hash = nullptr);

/// Whether it is a folder, or a file that `read_release` knows by its name, and so not a document.
bool is_release(const std::string& path);

/// The configs that a loader would use for this model file. Throws Error.
std::vector<Config> configs_beside(const std::string& model);
/// Whether its file exists, and rescales or normalizes.
bool changes_values(const Config& config);

/// The text of a record or a card, if there is such a file. Throws Error.
std::optional<std::string> read_small_file(const std::string& path);

/// One SHA-256 over the weights of these files, in their order. Throws Error.
std::string hash_weights(const std::vector<std::string>& paths);

}  // namespace pixstat::inline release
