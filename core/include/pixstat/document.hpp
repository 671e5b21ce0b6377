#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "error.hpp"
#include "fingerprint.hpp"
#include "kind.hpp"
#include "options.hpp"
#include "variable.hpp"

namespace pixstat::inline document {

/// Values are stored values divided by the scale, and absent where the channel has none.
struct Channel {
  std::string name;
  uint64_t count = 0;
  std::optional<double> mean;
  std::optional<double> std;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> mean_of_image_stds;
};

}  // namespace pixstat::inline document

namespace pixstat::inline layout {

/// What a set of files was taken for.
enum class Role { images, channel, labels, depth, auxiliary, stray };
/// "images", "channel", "labels", "depth", "auxiliary" or "stray", which is a file beside the dataset, such as a
/// preview.
std::string_view name_of(Role role);

/// One value of a series of labels.
struct LabelClass {
  /// One number, or red, green and blue.
  std::vector<int64_t> value;
  /// Empty unless the dataset or its project file names it.
  std::string name;
  uint64_t pixels = 0;
  /// The label images that have it, and all of their pixels.
  uint64_t images = 0;
  uint64_t pixels_of_images = 0;
};

/// Files that play one role. Only images and channels are counted.
struct Series {
  Role role = Role::images;
  /// Where its files are, such as "train/labels" or "*_mask.png". Empty if that is the whole source.
  std::string place;
  /// The name of a channel.
  std::string channel;
  uint64_t images = 0;
  /// Of those that were decoded.
  std::vector<Kind> kinds;
  /// What --input takes.
  std::string name;
  /// Globs for its files.
  std::vector<std::string> patterns;
  /// The input that it is part of. Empty if it is left out.
  std::string input;
  /// Of the chosen split. Empty if none of its files was decoded.
  std::vector<Channel> channels;
  double scale = 1;
  /// If its images are those of a named array, or of one level of it.
  std::optional<Variable> variable;
  /// With --classes, those of the chosen split. The label of pixels to ignore is not among them.
  std::vector<LabelClass> classes;
  std::optional<LabelClass> ignored;
  /// Those that only other splits have, or that have only a name.
  std::vector<LabelClass> missing_classes;

  bool has_classes() const { return !classes.empty() || ignored || !missing_classes.empty(); }
  bool is_counted() const { return role == Role::images || role == Role::channel; }
};

}  // namespace pixstat::inline layout

namespace pixstat::inline document {

struct Problem {
  std::string path;
  ProblemKind kind;
  std::string message;

  static auto fields(auto& self) { return std::tie(self.path, self.kind, self.message); }
  auto operator<=>(const Problem&) const = default;  // NOLINT(modernize-use-nullptr): a mistake of clang-tidy 14
};

/// A file that is not an image, or does not belong to the dataset.
struct SkippedFile {
  std::string path;
  /// Such as ".txt file".
  std::string what;

  static auto fields(auto& self) { return std::tie(self.path, self.what); }
  auto operator<=>(const SkippedFile&) const = default;  // NOLINT(modernize-use-nullptr): as above
};

struct Warning {
  std::string kind;
  std::string message;
  /// Alternatives, the likeliest first.
  std::vector<Advice> advice;
};

/// The warning of images of which no pixel was counted.
inline constexpr std::string_view no_values_kind = "no_values";
/// The warning that series of labels were left out.
inline constexpr std::string_view labels_kind = "labels";
/// The warning that validation or test images were counted with the training images.
inline constexpr std::string_view splits_kind = "splits";
/// The warning that there are several inputs, and none was chosen.
inline constexpr std::string_view inputs_kind = "inputs";
/// The warning of a merge that lacks shards.
inline constexpr std::string_view partial_kind = "partial";

/// What --sample adds.
struct Sampling {
  /// The images that there were to draw from.
  uint64_t population = 0;
  /// Half-widths of 95% intervals; none where there are too few values to tell.
  std::vector<std::optional<double>> mean_error;
  std::vector<std::optional<double>> std_error;
};

/// How many units were counted, in a dataset's own nouns.
struct UnitCounts {
  /// Images, volumes, clips and channel files.
  uint64_t used = 0;
  uint64_t failed = 0;
  uint64_t volumes = 0;
  uint64_t slices = 0;
  uint64_t clips = 0;
  uint64_t frames = 0;
  /// Only where each channel is a file of its own.
  uint64_t samples = 0;
};

/// What a model takes as one tensor, such as one sensor's bands. Its numbers are those of the chosen split.
struct Input {
  struct OfSplit {
    /// "train", "val" or "test".
    std::string name;
    std::vector<Channel> channels;
    UnitCounts images;
  };

  std::string name;
  /// Globs for its files.
  std::vector<std::string> patterns;
  std::vector<Channel> channels;
  double scale = 1;
  SampleType dtype = SampleType::uint8;
  UnitCounts images;
  std::vector<OfSplit> splits;
  Fingerprint fingerprint;
  std::optional<Sampling> sampling;
};

struct State;

/// The result of a scan. docs/document.md describes its JSON.
struct Document {
  /// Those of the only input, or of the chosen one. Empty if there are several and none was chosen.
  std::vector<Channel> channels;
  double scale = 1;
  SampleType dtype = SampleType::uint8;

  uint64_t used = 0;
  uint64_t failed = 0;
  uint64_t skipped = 0;
  std::map<Kind, uint64_t> used_by_kind;
  std::vector<Problem> problems;
  std::vector<Warning> warnings;

  Options options;
  std::vector<std::string> sources;
  Fingerprint fingerprint;
  std::optional<Sampling> sampling;

  /// Empty if every image was counted as one image.
  std::vector<Series> series;
  /// All that a merge needs, at full precision.
  std::shared_ptr<const State> state;
  /// The first of those that `skipped` counts.
  std::vector<SkippedFile> skipped_files;
  std::vector<Input> inputs;
  /// The name of the input or series that `channels` is of.
  std::string input;
  /// "train", "train,val" or "all". Empty if the dataset has no splits.
  std::string split;

  /// The result is of one shard, or of a merge that lacks some.
  bool is_partial() const;
};

/// The same result, with another input's or split's numbers as its own. `input` may also name a series. An empty
/// argument keeps the document's choice. Throws Error, which lists the names that there are.
Document choose(const Document& document, std::string_view input, std::string_view split = "");
/// Throws the Error that lists the inputs, if there are several and none was chosen.
void require_one_input(const Document& document);
/// What was understood of the dataset, in whole sentences, with a line for each.
std::string describe_dataset(const Document& document);

std::string write_document(const Document& document);
/// Both throw Error, which calls it `what`.
Document read_document(std::string_view text, std::string_view what);
Document document_from_json(const nlohmann::ordered_json& json, std::string_view what);

/// From a file, or with "-" from standard input. Both throw Error.
Document load_document(const std::string& path);
std::string load_document_text(const std::string& path);
/// What a message calls it.
std::string document_label(const std::string& path);

/// One line for each of the first problems, each after `prefix`, and one more if there are others.
std::string describe_problems(const Document& document, std::string_view prefix);

}  // namespace pixstat::inline document
