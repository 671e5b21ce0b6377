#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document.hpp"

namespace pixstat::inline exporting {

using Numbers = std::vector<double>;

/// Gray or colour floats that a program held in memory. Its own code made them, perhaps from 8-bit images.
enum class MemoryFloats { none, zero_to_one, other };

/// What a model needs to know of its dataset. It comes from a document, or from the record that `attach` leaves.
struct Normalization {  // NOLINT(clang-analyzer-optin.performance.Padding): programs depend on the members' order
  std::vector<Channel> channels;
  double scale = 1;
  SampleType dtype = SampleType::uint8;
  std::optional<uint64_t> images;
  std::optional<Fingerprint> fingerprint;
  /// Without those that name files.
  Options options;
  /// Only a record has these.
  std::string weights_sha256;
  bool baked = false;
  /// The result is of one shard, or of a merge that lacks some.
  bool is_partial = false;
  /// The values may have gone through their files' slope and intercept.
  bool is_rescaled = false;
  /// Gives the whole document, for a target that needs more than mean and std. Empty if there is none, as for a record.
  /// Throws Error.
  std::function<Document()> document;
  /// The values are measurements from a format such as DICOM or NIfTI, which no loader of photographs opens.
  bool is_physical = false;
  /// Validation or test images were counted.
  bool mixes_splits = false;
  /// The dataset has MONOCHROME1 DICOM images, which are counted without inverting them.
  bool has_monochrome1 = false;
  /// The dataset's labels have pixels with the ignore label, which --foreground left out.
  bool omits_ignore_label = false;
  MemoryFloats memory_floats = MemoryFloats::none;
  /// Where the numbers came from: "dataset", "given", or a preset's name. Older records do not say.
  std::string origin;
  /// The input that they are for. Empty if it has no name.
  std::string input;
  /// Only a record has these: a sentence on what to feed the model, and whether that normalizes by itself.
  std::string feed;
  bool normalizes_itself = false;

  /// What frameworks divide stored values by before they normalize: 255 for bytes, whatever the document's scale.
  double unit() const { return dtype == SampleType::uint8 ? 255 : scale; }
  /// For stored values divided by `divisor`. A channel with no values has mean 0 and std 0.
  Numbers mean(double divisor) const;
  Numbers std(double divisor) const;
  /// The std, but 1 where dividing by it as a float would fail.
  Numbers safe_std(double divisor) const;
  /// What to say if these are not the numbers of a whole dataset.
  std::vector<std::string> caveats() const;
  /// Those, and what to say of writing mean and std as 32-bit floats.
  std::vector<std::string> warnings(double divisor) const;
};

/// Throws Error if it has several inputs, and none was chosen.
Normalization normalization_of(const Document& document);
/// Takes a document or a record, and needs only its schema, mean, std and scale. Throws Error, which calls it `what`.
Normalization read_normalization(std::string_view text, std::string_view what);
/// `path` may be "-".
Normalization load_normalization(const std::string& path);
/// That of one of its document's groups, such as "train". Throws Error.
Normalization normalization_of_group(const Normalization& whole, std::string_view name);
Normalization normalization_of_group(const Document& given, std::string_view name);

/// The numbers in an export's code, in its units and its order of channels.
struct ExportedNumbers {
  Numbers mean;
  Numbers std;
  /// What stored values are divided by first.
  double scale = 1;
  /// Only for a target that repeats --clip.
  std::optional<ClipRange> clip;
};

struct Export {
  std::string body;
  std::vector<std::string> warnings;
  /// None for a target that is a table or a data file.
  std::optional<ExportedNumbers> numbers;
};

/// How a loader opens an image file, which decides what it sees of one that has more than 8 bits.
enum class Decoder {
  /// The target takes the values as they are stored.
  any_depth,
  /// Pillow keeps the high byte of 16-bit colour, and all of a gray value.
  pillow,
  /// Converting to RGB or L also clips gray values to 255.
  pillow_converted,
  /// The target takes only bytes: the high ones, as cv2.imread gives them.
  bytes,
  /// The target opens image files, at their full depth.
  image_files,
};

/// One consumer's way of writing the numbers.
struct Target {  // NOLINT(clang-analyzer-optin.performance.Padding): programs depend on the members' order
  enum class Units {
    /// 0 to 1 for bytes.
    scaled,
    /// 0 to 255 for bytes.
    stored,
    /// The document's own.
    document,
  };

  std::string_view name;
  std::string_view description;
  Units units = Units::scaled;
  /// A fmt template; targets.cpp names its arguments.
  std::string_view text;
  std::string_view content_type = "text/plain; charset=utf-8";
  std::string_view separator = ", ";
  bool bgr = false;
  /// The target multiplies all channels by one factor.
  bool one_scale = false;
  /// The target's word for gray and its word for colour. A target that has them takes only one or three channels.
  std::string_view gray_word;
  std::string_view color_word;
  /// The least std that it heeds.
  double least_std = 0;
  /// In place of the template.
  Export (*write)(const Normalization& normalization) = nullptr;
  /// The target says or repeats what --clip did.
  bool clips = false;
  /// What {clip} in the template becomes under --clip: a template of {low} and {high}.
  std::string_view clip_text;
  /// The target's loaders apply a file's slope and intercept.
  bool reads_physical = false;
  /// If its numbers are only a part of a JSON file that the consumer writes: the name of that file.
  std::string_view updated_file;
  /// Writes that part into the file's content, and returns warnings. Throws if the file does not fit.
  std::vector<std::string> (*update)(const Normalization& normalization, nlohmann::ordered_json& file) = nullptr;
  Decoder decoder = Decoder::any_depth;
  /// What it says of a dataset with MONOCHROME1 images, as a warning and as the comment {remark} in the template.
  std::string_view monochrome1_warning;
  /// How the template gets a scan's resize, crop or letterbox: as keys of its JSON, as code at its end, or else, as
  /// where that code is empty, as a comment.
  bool (*set_geometry)(nlohmann::ordered_json& section, const Preprocessing& steps) = nullptr;
  Export (*geometry_code)(const Preprocessing& steps) = nullptr;
  std::string_view comment = "# {}";
  /// It writes the numbers of all inputs, and so needs no choice.
  bool takes_every_input = false;
  /// It is about the classes of the labels, and has no mean or std.
  bool is_of_classes = false;
  /// Those that suit a file of it, written ".a .b", the usual one first.
  std::string_view extensions = ".py .txt";
};

std::span<const Target> targets();
/// Throws Error, with the nearest name.
const Target& target_named(std::string_view name);

/// As normalization_of, but a target that takes every input gets a document with several too.
Normalization normalization_for(const Target& target, const Document& document);

/// Throws Error where the target cannot take such a dataset.
Export export_to(const Target& target, const Normalization& dataset);
/// The same, for writing to `path`. For a target that updates a file, that file must exist, and the body is its new
/// content. Nothing is written.
Export export_for_file(const Target& target, const Normalization& normalization, const std::string& path);

Export write_batchnorm(const Normalization& normalization);
Export write_csv(const Normalization& normalization);
Export write_markdown(const Normalization& normalization);

}  // namespace pixstat::inline exporting
