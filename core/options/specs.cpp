// The options, and how the text of each is read.
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/conventions/conditions.hpp"
#include "core/conventions/splits.hpp"
#include "core/layout/channel_pattern.hpp"
#include "core/options/color_text.hpp"
#include "core/options/preprocessing.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline options {
namespace {

using Type = OptionSpec::Type;
using Group = OptionGroup;

constexpr std::array<std::string_view, 2> layout_names{"auto", "files"};
constexpr std::array<std::string_view, 4> color_names{"auto", "rgb", "gray", "bands"};
constexpr std::array<std::string_view, 4> split_choices{split_names[0], split_names[1], split_names[2], all_splits};

/// After the first, in the order of Interpolation.
constexpr std::array<std::string_view, 7> interpolation_names{"auto",    "bilinear",  "bicubic", "lanczos",
                                                              "nearest", "cv-linear", "cv-area"};

void require(bool holds, std::string_view expected) {
  if (!holds) throw std::invalid_argument(std::string(expected));
}

template <auto Member>
void set_flag(Options& options, std::string_view value) {
  const std::string word = lower_case(value);
  options.*Member = word.empty() || word == "true" || word == "1";
  require(options.*Member || word == "false" || word == "0", "true or false");
}

template <auto Member>
void set_text(Options& options, std::string_view value) {
  require(!value.empty(), "a name");
  require((options.*Member).empty() || options.*Member == value, "one name, and another was given before");
  options.*Member = value;
}

template <auto Member>
void add_glob(Options& options, std::string_view value) {
  require(!value.empty(), "a glob");
  if ((options.*Member).size() == limits::globs) require(false, "at most " + count_of(limits::globs, "glob"));
  (options.*Member).emplace_back(value);
}

template <auto Member>
Json get_plain(const Options& options) {
  return options.*Member == Options().*Member ? Json() : Json(options.*Member);
}

/// For an option whose values are the words in `Names`, in the order of its enum.
template <const auto& Names, class Enum>
void set_choice(Enum& choice, std::string_view value) {
  const auto* const found = std::find(Names.begin(), Names.end(), lower_case(value));
  require(found != Names.end(), fmt::format("{} or {}", fmt::join(Names.begin(), Names.end() - 1, ", "), Names.back()));
  choice = static_cast<Enum>(found - Names.begin());
}

Json get_choice(const auto& names, auto choice) {
  const auto index = static_cast<size_t>(choice);
  return index == 0 ? Json() : Json(names.at(index));
}

void set_channel_pattern(Options& options, std::string_view value) {
  require(ChannelPattern::is_valid(value), "a regular expression with a group, such as '_c(\\d+)\\.'");
  options.channel_pattern = value;
}

void add_key(Options& options, std::string_view value) {
  require(!value.empty(), "a name");
  require(options.more_keys.size() + 1 < limits::globs, "at most " + count_of(limits::globs, "name"));
  if (options.key.empty()) options.key = value;
  if (options.key != value && std::ranges::count(options.more_keys, value) == 0) options.more_keys.emplace_back(value);
}

Json get_keys(const Options& options) {
  return options.more_keys.empty() ? get_plain<&Options::key>(options) : Json(options.keys());
}

void add_condition(Options& options, std::string_view value) {
  require(options.where.size() < limits::globs, "at most " + count_of(limits::globs, "condition"));
  [[maybe_unused]] const Condition is_valid(value);
  options.where.emplace_back(trimmed(value));
}

void set_split(Options& options, std::string_view value) {
  options.split = known_split_choice(value).value_or("");
  require(!options.split.empty(), "train, val, test, several of them with commas, or all");
}

void set_axes(Options& options, std::string_view value) {
  options.axes = upper_case(value);
  const std::set letters(options.axes.begin(), options.axes.end());
  require(letters.size() == value.size() && letters.contains('H') && letters.contains('W') &&
              options.axes.find_first_not_of("NTZCHW") == std::string::npos,
          "H, W and any of N, T, Z and C, each once, such as NCHW");
}

void set_shape(Options& options, std::string_view value) {
  const std::string text = lower_case(value);
  options.shape.clear();
  for (const std::string_view word : split(text, 'x'))
    options.shape.push_back(parse_number<uint64_t>(word).value_or(0));
  const auto [min, max] = std::ranges::minmax(options.shape);
  require(options.shape.size() >= 2 && options.shape.size() <= 6 && min >= 1 && max <= UINT32_MAX,
          "two to six sizes, such as 28x28 or 3x32x32");
}

Json get_shape(const Options& options) {
  return options.shape.empty() ? Json() : Json(fmt::format("{}", fmt::join(options.shape, "x")));
}

void set_scale(Options& options, std::string_view value) {
  options.scale = parse_number<double>(value);
  require(options.scale >= 1e-100 && options.scale <= 1e100, "a positive number, such as 65535");
}

void set_nodata(Options& options, std::string_view value) {
  const auto words = split(value, ',');
  options.nodata = parse_number<double>(value == "none" ? "nan" : trimmed(words.front()));
  options.nodata_high = words.size() == 2 ? parse_number<double>(trimmed(words.back())) : std::nullopt;
  const bool is_range = std::isfinite(options.nodata.value_or(NAN)) &&
                        std::isfinite(options.nodata_high.value_or(NAN)) && options.nodata < options.nodata_high;
  require(words.size() == 1 ? options.nodata.has_value() : is_range,
          "one number, a range LO,HI with LO below HI, or none");
}

Json get_nodata(const Options& options) {
  if (!options.nodata) return {};
  if (options.nodata_high) return fmt::format("{},{}", *options.nodata, *options.nodata_high);
  return std::isfinite(*options.nodata) ? json_number(*options.nodata) : Json("none");
}

void set_blend(Options& options, std::string_view value) {
  options.blend = parse_color(value);
  require(options.blend.has_value(), "white, black, #rrggbb, or R,G,B from 0 to 255");
}

Json get_blend(const Options& options) {
  return options.blend ? Json(color_text(*options.blend)) : Json();
}

template <auto Member, uint64_t Min, uint64_t Max>
void set_whole(Options& options, std::string_view value) {
  const auto number = parse_number<uint64_t>(value);
  require(number >= Min && number <= Max,
          Max < UINT32_MAX ? fmt::format("{} to {}", Min, Max) : fmt::format("a whole number from {}", Min));
  options.*Member = static_cast<std::remove_reference_t<decltype(options.*Member)>>(*number);
}

template <auto Member>
Json get_number(const Options& options) {
  return options.*Member ? json_number(*(options.*Member)) : Json();
}

void set_finite(std::optional<double>& number, std::string_view value) {
  number = parse_number<double>(value);
  require(std::isfinite(number.value_or(NAN)), "one number, such as 0 or 255");
}

void set_group_by(Options& options, std::string_view value) {
  const bool is_depth = value.empty() || parse_number<double>(value);
  options.group_by = 0;
  options.group_column = is_depth ? "" : value;
  if (is_depth) set_whole<&Options::group_by, 1, 100>(options, value);
}

Json get_group_by(const Options& options) {
  return options.group_column.empty() ? get_plain<&Options::group_by>(options) : Json(options.group_column);
}

void set_clip(Options& options, std::string_view value) {
  const auto words = split(value, ',');
  const ClipRange clip{parse_number<double>(trimmed(words.front())).value_or(NAN),
                       parse_number<double>(trimmed(words.back())).value_or(NAN)};
  require(words.size() == 2 && std::isfinite(clip.low) && std::isfinite(clip.high) && clip.low < clip.high,
          "LO,HI with LO below HI, such as -160,240");
  options.clip = clip;
}

Json get_clip(const Options& options) {
  return options.clip ? Json(fmt::format("{},{}", options.clip->low, options.clip->high)) : Json();
}

void set_shard(Options& options, std::string_view value) {
  const auto parts = split(value, '/');
  const auto index = parse_number<uint64_t>(parts.front());
  const auto count = parse_number<uint64_t>(parts.back());
  require(parts.size() == 2 && index && index < count && count <= limits::shards,
          fmt::format("I/N, with I from 0 to N - 1 and N up to {}", with_commas(limits::shards)));
  options.shard = {*index, *count};
}

template <auto Member>
void set_sides(Options& options, std::string_view value) {
  std::string text = lower_case(value);
  if (const auto pair = split(value, ','); pair.size() == 2) {
    require(pair[0] == pair[1], fmt::format("WxH, since torchvision reads a pair as '{1}x{0}' and Pillow as '{0}x{1}'",
                                            printable(pair[0]), printable(pair[1])));
    std::ranges::replace(text, ',', 'x');
  }
  const auto words = split(text, 'x');
  const auto side = [&](std::string_view word) {
    const size_t pixels = parse_number<size_t>(word).value_or(0);
    require(words.size() <= 2 && pixels >= 1 && pixels <= limits::preprocessed_side,
            fmt::format("N or WxH (width x height), each 1 to {}", with_commas(limits::preprocessed_side)));
    return pixels;
  };
  options.preprocessing.*Member = {side(words.front()), words.size() == 2 ? side(words.back()) : 0};
}

template <auto Member>
Json get_sides(const Options& options) {
  const std::optional<Sides>& sides = options.preprocessing.*Member;
  if (!sides) return {};
  return sides->height == 0 ? Json(sides->width) : Json(fmt::format("{}x{}", sides->width, sides->height));
}

void set_interpolation(Options& options, std::string_view value) {
  size_t index = 0;
  set_choice<interpolation_names>(index, value);
  options.preprocessing.interpolation =
      index == 0 ? std::nullopt : std::optional(static_cast<Interpolation>(index - 1));
}

Json get_interpolation(const Options& options) {
  const std::optional<Interpolation>& chosen = options.preprocessing.interpolation;
  return get_choice(interpolation_names, chosen ? static_cast<size_t>(*chosen) + 1 : 0);
}

void add_quantiles(Options& options, std::string_view value) {
  for (const std::string_view word : split(value, ',')) {
    const auto share = parse_number<double>(trimmed(word));
    require(share >= 0 && share <= 1, "numbers from 0 to 1, such as 0.01,0.5,0.99");
    if (options.quantiles.size() == limits::quantiles)
      require(false, "at most " + count_of(limits::quantiles, "number"));
    options.quantiles.push_back(*share);
  }
}

// clang-format off
constexpr std::array specs{
  OptionSpec{"include", Type::texts, OptionScope::document, Effect::selection, CacheKey::containers, Group::files,
             "GLOB",
             "read only the paths inside the source that match, such as 'train/*'; * also matches /; repeatable",
             add_glob<&Options::include>, get_plain<&Options::include>,
             {.label = "Include paths", .hint = "one glob per line, e.g. train/*", .commands = "ls init clean", .names_files = true}},
  OptionSpec{"exclude", Type::texts, OptionScope::document, Effect::selection, CacheKey::containers, Group::files,
             "GLOB", "do not read the paths that match, such as '*/masks/*'; repeatable",
             add_glob<&Options::exclude>, get_plain<&Options::exclude>,
             {.label = "Exclude paths", .hint = "one glob per line, e.g. test/*", .commands = "ls init clean", .names_files = true}},
  OptionSpec{"exclude_from", Type::text, OptionScope::document, Effect::selection, CacheKey::none, Group::files,
             "FILE", "do not read the paths that FILE lists, one on each line; they are not globs",
             set_text<&Options::exclude_from>, get_plain<&Options::exclude_from>,
             {.label = "List of paths to exclude", .hint = "e.g. ROOT/bad.txt", .commands = "ls clean", .names_files = true}},
  OptionSpec{"list", Type::text, OptionScope::document, Effect::selection, CacheKey::none, Group::files,
             "FILE",
             "read only the files that FILE lists, such as train.txt or train.csv; the paths start at SOURCE, or else"
             " at the folder of FILE",
             set_text<&Options::list>, get_plain<&Options::list>,
             {.label = "List of files", .hint = "e.g. ROOT/train.txt", .commands = "ls clean", .names_files = true}},
  OptionSpec{"list_column", Type::text, OptionScope::document, Effect::selection, CacheKey::none, Group::files,
             "NAME", "the column of the list that holds the paths: its heading, or its number from 1",
             set_text<&Options::list_column>, get_plain<&Options::list_column>,
             {.label = "The list's column of paths", .hint = "e.g. file_name", .commands = "ls clean"}},
  OptionSpec{"fetch", Type::flag, OptionScope::request, Effect::none, CacheKey::none, Group::files,
             "", "download the http, https and hf addresses that a list or a table names",
             set_flag<&Options::fetch>, get_plain<&Options::fetch>,
             {.label = "Download the addresses in a list or a table", .commands = "ls init clean"}},
  OptionSpec{"key", Type::texts, OptionScope::document, Effect::selection, CacheKey::units, Group::files,
             "NAME", "the name of the array, variable, column or feature that holds the images; repeatable",
             add_key, get_keys,
             {.label = "Arrays, columns or features", .hint = "one per line, e.g. images", .commands = "ls init clean", .advice_replaces = true}},
  OptionSpec{"where", Type::texts, OptionScope::document, Effect::selection, CacheKey::containers, Group::files,
             "CONDITION",
             "read only the table rows or time steps that meet the condition, such as 'fold!=0' or 'time<2018'; "
             "repeatable",
             add_condition, get_plain<&Options::where>,
             {.label = "Only rows or steps where", .hint = "one per line, e.g. time<2018", .commands = "ls init clean", .names_files = true}},
  OptionSpec{"shard", Type::text, OptionScope::document, Effect::partition, CacheKey::none, Group::speed,
             "I/N",
             "divide the files into N parts and read only part I, counted from 0; pixstat merge joins the results",
             set_shard, [](const Options& options) { return options.shard ? Json(options.shard->text()) : Json(); },
             {.label = "Shard", .hint = "e.g. 0/8", .separator = '/'}},
  OptionSpec{"sample", Type::number, OptionScope::document, Effect::partition, CacheKey::none, Group::speed,
             "N", "estimate the numbers from N random images, with 95% confidence intervals",
             set_whole<&Options::sample, 1, UINT64_MAX>, get_plain<&Options::sample>,
             {.label = "Images to sample", .hint = "all"}},
  OptionSpec{"seed", Type::number, OptionScope::document, Effect::partition, CacheKey::none, Group::speed,
             "S", "the random seed of that sample (default: 0)",
             set_whole<&Options::seed, 0, UINT64_MAX>, get_plain<&Options::seed>,
             {.label = "Seed of the sample", .hint = "0"}},
  OptionSpec{"layout", Type::text, OptionScope::document, Effect::values, CacheKey::units, Group::reading,
             "MODE",
             "auto (default) leaves out labels, and joins files that are channels of one image; files counts every "
             "file as one image",
             [](Options& options, std::string_view value) { set_choice<layout_names>(options.layout, value); },
             [](const Options& options) { return get_choice(layout_names, options.layout); },
             {.label = "Labels and channel files", .commands = "ls clean", .choices = layout_names}},
  OptionSpec{"input", Type::text, OptionScope::document, Effect::choice, CacheKey::none, Group::choice,
             "NAME",
             "give the numbers of this input or series, if the dataset has several, such as two sensors; pixstat ls "
             "shows the names",
             set_text<&Options::input>, get_plain<&Options::input>,
             {.label = "Input", .hint = "each one", .commands = "clean merge"}},
  OptionSpec{"split", Type::text, OptionScope::document, Effect::choice, CacheKey::none, Group::choice,
             "NAMES", "use this split: train (the default, if there is one), val, test, several with commas, or all",
             set_split, get_plain<&Options::split>,
             {.label = "Split", .hint = "train", .commands = "ls clean merge", .usual_words = split_choices, .separator = ','}},
  OptionSpec{"config", Type::text, OptionScope::document, Effect::selection, CacheKey::containers, Group::reading,
             "FILE",
             "the project file, which describes the dataset; pixstat init writes one (default: pixstat.yaml in the "
             "source's top folder)",
             set_text<&Options::config>, get_plain<&Options::config>,
             {.label = "Project file", .hint = "e.g. ROOT/pixstat.yaml", .commands = "ls clean", .names_files = true}},
  OptionSpec{"project", Type::text, OptionScope::request, Effect::none, CacheKey::containers, Group::reading,
             "YAML", "the text of a project file, in place of the option config",
             set_text<&Options::project>, get_plain<&Options::project>,
             {.commands = "ls clean", .names_files = true}},
  OptionSpec{"channel_pattern", Type::text, OptionScope::document, Effect::values, CacheKey::containers, Group::reading,
             "REGEX",
             "one file holds one channel, and the first group in REGEX matches the channel's name, as in "
             "'_(dapi|gfp)\\.'",
             set_channel_pattern, get_plain<&Options::channel_pattern>,
             {.label = "Channel in a file's name (regex)", .hint = "e.g. _(dapi|gfp)\\.", .commands = "ls init", .names_files = true}},
  OptionSpec{"axes", Type::text, OptionScope::document, Effect::values, CacheKey::units, Group::reading,
             "LETTERS",
             "the order of the axes in arrays and TIFF pages, such as NCHW: N images, T time, Z depth, C channels, H "
             "height, W width",
             set_axes, get_plain<&Options::axes>,
             {.label = "Axes of arrays and TIFF pages", .hint = "e.g. NCHW", .commands = "ls init clean"}},
  OptionSpec{"shape", Type::text, OptionScope::document, Effect::values, CacheKey::units, Group::reading,
             "AxBxC", "the shape of an image that is stored as a flat row or as raw bytes, such as 3x32x32",
             set_shape, get_shape,
             {.label = "Shape of a flat row or raw bytes", .hint = "e.g. 3x32x32", .commands = "ls init clean", .separator = 'x'}},
  OptionSpec{"frames", Type::number, OptionScope::document, Effect::values, CacheKey::units, Group::speed,
             "N", "read only N evenly spaced frames of each video (default: all)",
             set_whole<&Options::frames, 1, limits::frames>, get_plain<&Options::frames>,
             {.label = "Frames of each video", .hint = "all", .commands = "clean"}},
  OptionSpec{"color", Type::text, OptionScope::document, Effect::values, CacheKey::units, Group::common,
             "MODE",
             "the channels to count: auto (default), rgb, gray, or bands for every stored channel, including alpha",
             [](Options& options, std::string_view value) { set_choice<color_names>(options.color, value); },
             [](const Options& options) { return get_choice(color_names, options.color); },
             {.label = "Channels", .commands = "ls init clean", .choices = color_names}},
  OptionSpec{"blend", Type::text, OptionScope::document, Effect::values, CacheKey::units, Group::values,
             "COLOR", "put transparent images on a background: white, black, #rrggbb or R,G,B (default: ignore alpha)",
             set_blend, get_blend,
             {.label = "Blend transparency over", .hint = "e.g. white or #808080", .separator = ','}},
  OptionSpec{"scale", Type::number, OptionScope::document, Effect::values, CacheKey::none, Group::values,
             "X", "divide the values by X (default: 255 for uint8, otherwise 1)",
             set_scale, get_number<&Options::scale>,
             {.label = "Divide values by", .hint = "255 for 8 bits, else 1"}},
  OptionSpec{"stored", Type::flag, OptionScope::document, Effect::values, CacheKey::units, Group::values,
             "",
             "use the values as they are stored; do not apply the file's slope and intercept, such as those for "
             "Hounsfield units",
             set_flag<&Options::stored>, get_plain<&Options::stored>,
             {.label = "Stored values, without slope and intercept"}},
  OptionSpec{"clip", Type::text, OptionScope::document, Effect::values, CacheKey::units, Group::values,
             "LO,HI", "first limit the values to this range, such as -160,240 for a CT window",
             set_clip, get_clip,
             {.label = "Clip values to a range", .hint = "e.g. -160,240", .separator = ','}},
  OptionSpec{"nodata", Type::number, OptionScope::document, Effect::values, CacheKey::units, Group::values,
             "V|LO,HI|none",
             "leave out the values that are stored as V, or as LO to HI (default: each file's own nodata value; none "
             "ignores that)",
             set_nodata, get_nodata,
             {.label = "Leave out the value", .hint = "the file's nodata", .commands = "clean", .separator = ','}},
  OptionSpec{"background", Type::number, OptionScope::document, Effect::values, CacheKey::units, Group::values,
             "V", "leave out the pixels in which every channel is stored as V",
             [](Options& options, std::string_view value) { set_finite(options.background, value); },
             get_number<&Options::background>,
             {.label = "Leave out the background", .hint = "e.g. 0"}},
  OptionSpec{"mask", Type::text, OptionScope::document, Effect::values, CacheKey::units, Group::values,
             "DIR",
             "count only the pixels where the image's mask is not 0; the mask has the same path in DIR, with any "
             "extension",
             set_text<&Options::mask>, get_plain<&Options::mask>,
             {.label = "Folder of masks", .hint = "e.g. ROOT/masks"}},
  OptionSpec{"foreground", Type::flag, OptionScope::document, Effect::values, CacheKey::units, Group::values,
             "", "count only the pixels where the dataset's own label is above 0",
             set_flag<&Options::foreground>, get_plain<&Options::foreground>,
             {.label = "Only pixels with a label above 0"}},
  OptionSpec{"channels_first", Type::flag, OptionScope::document, Effect::values, CacheKey::units, Group::reading,
             "", "read NumPy arrays as N x C x H x W, or C x H x W",
             set_flag<&Options::channels_first>, get_plain<&Options::channels_first>,
             {.label = "Arrays have their channels first", .commands = "ls init clean"}},
  OptionSpec{"resize", Type::number, OptionScope::document, Effect::values, CacheKey::units, Group::common,
             "N|WxH",
             "first resize each image as torchvision does: the shorter side to N, or to width x height, such as "
             "640x480",
             set_sides<&Preprocessing::resize>, get_sides<&Preprocessing::resize>,
             {.label = "Resize first", .hint = "e.g. 256", .commands = "attach", .separator = ',', .is_size = true}},
  OptionSpec{"crop", Type::number, OptionScope::document, Effect::values, CacheKey::units, Group::common,
             "N|WxH", "then crop the centre to N x N, or to width x height; a smaller image is padded",
             set_sides<&Preprocessing::crop>, get_sides<&Preprocessing::crop>,
             {.label = "Then crop the centre", .hint = "e.g. 224", .commands = "attach", .separator = ',', .is_size = true}},
  OptionSpec{"letterbox", Type::number, OptionScope::document, Effect::values, CacheKey::units, Group::preprocessing,
             "N|WxH",
             "fit each image into this size and pad the rest, as Ultralytics' LetterBox does; use it instead of a "
             "resize and a crop",
             set_sides<&Preprocessing::letterbox>, get_sides<&Preprocessing::letterbox>,
             {.label = "Letterbox", .hint = "e.g. 640", .commands = "attach", .separator = ',', .is_size = true}},
  OptionSpec{"fill", Type::number, OptionScope::document, Effect::values, CacheKey::units, Group::preprocessing,
             "V", "the value to pad with (default: 114 for a letterbox, 0 for a crop)",
             [](Options& options, std::string_view value) { set_finite(options.preprocessing.fill, value); },
             [](const Options& options) { return options.preprocessing.fill ? json_number(*options.preprocessing.fill) : Json(); },
             {.label = "Pad with the value", .hint = "114, or 0 for a crop", .commands = "attach"}},
  OptionSpec{"interpolation", Type::text, OptionScope::document, Effect::values, CacheKey::units, Group::preprocessing,
             "NAME",
             "how to resize: bilinear (default), bicubic, lanczos, nearest, cv-linear (the default for a letterbox) "
             "or cv-area",
             set_interpolation, get_interpolation,
             {.label = "Interpolation of the resize", .commands = "attach", .choices = interpolation_names}},
  OptionSpec{"exif", Type::flag, OptionScope::document, Effect::values, CacheKey::units, Group::preprocessing,
             "", "first rotate each image as its EXIF orientation says",
             set_flag<&Options::exif>, get_plain<&Options::exif>,
             {.label = "Turn images upright by their EXIF orientation"}},
  OptionSpec{"group_by", Type::number, OptionScope::document, Effect::extras, CacheKey::containers, Group::common,
             "DEPTH|NAME",
             "also give the numbers of each folder at this depth (1 is the top), or of each value in this column of a"
             " table",
             set_group_by, get_group_by,
             {.label = "Group by folder depth or column", .hint = "e.g. 1"}},
  OptionSpec{"classes", Type::flag, OptionScope::document, Effect::extras, CacheKey::units, Group::results,
             "", "also count the pixels and images of each class in the labels",
             set_flag<&Options::classes>, get_plain<&Options::classes>,
             {.label = "Classes of the labels"}},
  OptionSpec{"histogram", Type::flag, OptionScope::document, Effect::extras, CacheKey::units, Group::common,
             "", "also give each channel's histogram",
             set_flag<&Options::histogram>, get_plain<&Options::histogram>,
             {.label = "Histograms"}},
  OptionSpec{"quantiles", Type::numbers, OptionScope::document, Effect::extras, CacheKey::units, Group::results,
             "Q,Q...", "also give these quantiles, each from 0 to 1, such as 0.01,0.99",
             add_quantiles, get_plain<&Options::quantiles>,
             {.label = "Quantiles", .hint = "e.g. 0.02,0.98", .separator = ','}},
  OptionSpec{"covariance", Type::flag, OptionScope::document, Effect::extras, CacheKey::units, Group::results,
             "", "also give the covariance of the channels",
             set_flag<&Options::covariance>, get_plain<&Options::covariance>,
             {.label = "Covariance of the channels"}},
  OptionSpec{"audit", Type::flag, OptionScope::document, Effect::extras, CacheKey::units, Group::common,
             "", "also check the images: their sizes, outliers, duplicates and clipped values",
             set_flag<&Options::audit>, get_plain<&Options::audit>,
             {.label = "Audit: sizes, outliers and duplicates"}},
  OptionSpec{"manifest", Type::flag, OptionScope::request, Effect::none, CacheKey::units, Group::common,
             "", "also make a table with a row for each image",
             set_flag<&Options::manifest>, get_plain<&Options::manifest>,
             {.label = "Manifest: a table with a row for each image"}},
  OptionSpec{"strict", Type::flag, OptionScope::request, Effect::none, CacheKey::none, Group::checks,
             "", "end with an error if any file fails, such as a damaged image",
             set_flag<&Options::strict>, get_plain<&Options::strict>,
             {.label = "Stop with an error if any file fails"}},
  OptionSpec{"refresh", Type::flag, OptionScope::request, Effect::none, CacheKey::none, Group::speed,
             "", "decode every file again, and replace its entry in the cache",
             set_flag<&Options::refresh>, get_plain<&Options::refresh>,
             {.label = "Decode again, even if cached"}},
  OptionSpec{"threads", Type::number, OptionScope::process, Effect::none, CacheKey::none, Group::speed,
             "N", "the number of threads (default: one for each core that pixstat may use)",
             set_whole<&Options::threads, 1, limits::threads>, get_plain<&Options::threads>,
             {.commands = "clean serve"}},
  OptionSpec{"cache", Type::text, OptionScope::process, Effect::none, CacheKey::none, Group::speed,
             "DIR", "keep each file's results in DIR, so that the next scan decodes only new and changed files",
             set_text<&Options::cache>, get_plain<&Options::cache>,
             {.commands = "clean serve"}},
};
// clang-format on

}  // namespace

std::span<const OptionSpec> option_specs() {
  return specs;
}

}  // namespace pixstat::inline options
