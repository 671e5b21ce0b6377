#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pixstat::inline options {

/// The values of --color.
enum class ColorMode : uint8_t { automatic, rgb, gray, bands };
/// The values of --interpolation.
enum class Interpolation : uint8_t { bilinear, bicubic, lanczos, nearest, cv_linear, cv_area };
/// The values of --layout.
enum class LayoutMode : uint8_t { automatic, files };

/// N, or W x H.
struct Sides {
  size_t width = 0;
  /// 0 where one number was given: both sides of a crop or a letterbox, or a resize's shorter one.
  size_t height = 0;

  /// Of a crop or a letterbox.
  Sides both() const { return {width, height == 0 ? width : height}; }
};

struct Preprocessing {
  std::optional<Sides> resize;
  std::optional<Sides> crop;
  std::optional<Interpolation> interpolation;
  /// In place of `resize` and `crop`: fits the image into these sides, and pads the rest.
  std::optional<Sides> letterbox;
  std::optional<double> fill;

  bool changes_size() const { return resize || crop || letterbox; }
  /// The size that an image is cropped or padded to, once it is resized.
  std::optional<Sides> frame() const {
    if (letterbox) return letterbox->both();
    return crop ? std::optional(crop->both()) : std::nullopt;
  }
  /// `interpolation` and `fill`, or else those of Ultralytics for a letterbox, and of torchvision for the rest.
  Interpolation filter() const {
    return interpolation.value_or(letterbox ? Interpolation::cv_linear : Interpolation::bilinear);
  }
  double padding() const { return fill.value_or(letterbox ? 114 : 0); }
};

struct ClipRange {
  double low = 0;
  double high = 0;
};

struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;

  /// "3/16".
  std::string text() const { return std::to_string(index) + '/' + std::to_string(count); }
};

/// The options of a scan. They are those of the command line; see docs/command-line.md.
struct Options {  // NOLINT(clang-analyzer-optin.performance.Padding): programs depend on the order of the members
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::string list;
  std::string key;
  std::optional<Shard> shard;
  /// 0 is all.
  uint64_t sample = 0;
  uint64_t seed = 0;

  ColorMode color = ColorMode::automatic;
  std::optional<double> scale;
  /// Replaces the files' own values. NaN stands for "none": it equals no sample.
  std::optional<double> nodata;
  std::optional<double> background;
  std::string mask;
  bool channels_first = false;
  Preprocessing preprocessing;
  bool exif = false;

  /// 0 is no groups.
  unsigned group_by = 0;
  bool histogram = false;
  std::vector<double> quantiles;
  bool covariance = false;
  bool audit = false;
  bool strict = false;
  /// 0 is every usable core.
  unsigned threads = 0;
  /// The folder of the cache.
  std::string cache;
  LayoutMode layout = LayoutMode::automatic;
  bool foreground = false;
  std::string channel_pattern;
  /// Letters of NTZCHW.
  std::string axes;
  std::vector<uint64_t> shape;
  bool stored = false;
  std::optional<ClipRange> clip;
  /// How many frames of each video count. 0 is all.
  uint64_t frames = 0;
  /// Replace the cache's entries instead of using them.
  bool refresh = false;
  /// Download the addresses that a list or a table names.
  bool fetch = false;
  /// A file of paths to leave out.
  std::string exclude_from;
  /// Keep a row for each image.
  bool manifest = false;
  /// Makes a range of `nodata`, which ends with this value.
  std::optional<double> nodata_high;
  /// The red, green and blue over which transparent images are composited.
  std::optional<std::array<uint8_t, 3>> blend;
  /// The heading of the column of `list` that holds the paths, or its number from 1.
  std::string list_column;
  /// The input, or the series, whose numbers are the result's own.
  std::string input;
  /// "train", "val", "test", several with commas, or "all". Without it, the training split counts if there is one.
  std::string split;
  /// A project file, in place of the pixstat.yaml at the top of the source.
  std::string config;
  /// The text of one, in place of any file.
  std::string project;
  /// The names of the options that were set to their defaults on purpose, and so win over a project file too.
  std::vector<std::string> given_defaults;
  /// The arrays that are read beside that of `key`.
  std::vector<std::string> more_keys;
  /// Conditions on columns and coordinates, such as "time<2018". All must hold.
  std::vector<std::string> where;
  /// Groups by this column, in place of `group_by`.
  std::string group_column;
  /// Count the classes of the labels.
  bool classes = false;

  unsigned thread_count() const;
  /// `key` and `more_keys`.
  std::vector<std::string> keys() const;
  bool makes_groups() const { return group_by > 0 || !group_column.empty(); }
  bool counts_values() const { return histogram || !quantiles.empty(); }
};

}  // namespace pixstat::inline options
