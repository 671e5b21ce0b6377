#include "core/formats/arrays/axes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.hpp"

namespace pixstat::inline formats {
namespace {

/// Class labels, boxes and points have fewer columns.
constexpr uint64_t min_image_side = 16;
/// A row of 8 x 8 pixels, as scikit-learn's digits have. Shorter ones are features.
constexpr uint64_t min_flat_image = 64;
/// One for each letter of NTZCHW.
constexpr size_t max_rank = 6;
/// RGBA. An axis that is no longer is too short for a side of an image.
constexpr uint64_t max_colors = 4;
/// Multispectral sensors, such as Sentinel-2 with 13 bands, stay below this.
constexpr uint64_t max_multispectral_bands = 16;
/// Two dates of such a sensor, or a microscope's stains.
constexpr uint64_t max_planes_of_a_sample = 32;
/// A hyperspectral sensor's bands, or a small feature map's channels.
constexpr uint64_t max_planes_of_a_cube = 256;
/// The last layer of a ResNet.
constexpr uint64_t max_planes_of_features = 2048;
/// The planes of latents and feature maps are at least this large.
constexpr uint64_t min_plane_side = 7;
/// Radar events and short clips have no more steps, and patches of hyperspectral scenes have more bands.
constexpr uint64_t max_steps_of_an_event = 64;
/// An axis that is this many times as long as another is unlikely to be of the same nature.
constexpr uint64_t clearly_longer = 2;
/// Arrays of this side are stacks of digits or their like, however few they hold.
constexpr uint64_t mnist_side = 28;
/// The bounds of the public hyperspectral scenes, from Salinas-A's 86 x 83 to Botswana's 1476 x 256, with room to
/// spare.
constexpr uint64_t min_scene_side = 64;
constexpr uint64_t max_scene_aspect = 8;
constexpr uint64_t max_hyperspectral_bands = 512;
/// Panoramas and lines of text stay below this, and tables do not.
constexpr uint64_t max_image_aspect = 16;
/// Where a row could itself be a flat image, less suffices to doubt that the array is one image.
constexpr uint64_t max_aspect_with_flat_rows = 4;

/// The likely readings of a shape, the likeliest first.
using Readings = std::vector<std::string_view>;

bool is_color_count(uint64_t size) {
  return size == 1 || size == 3 || size == 4;
}

/// The planes of one sample, as a satellite, a microscope or an encoder gives them. The names say how many are likely.
bool may_be_channels_first(const ArrayFacts& facts, ArrayHint hint) {
  const auto [c, h, w] = std::array{facts.shape[0], facts.shape[1], facts.shape[2]};
  if (c > 1 && is_color_count(c)) return true;
  if (c == 1 || hint == ArrayHint::stack || std::min(h, w) < min_plane_side) return false;
  if (names_channels(facts.key, facts.path))
    return c <= (hint == ArrayHint::none ? max_planes_of_a_cube : max_planes_of_features);
  if (h == mnist_side && w == mnist_side) return false;
  return c <= (hint == ArrayHint::sample ? max_planes_of_a_cube : max_planes_of_a_sample);
}

/// So narrow that it is no stack of gray images, whatever its name says.
bool is_clearly_one_image(uint64_t h, uint64_t w, uint64_t c) {
  return clearly_longer * c < std::min(h, w) && (h == w || c <= max_multispectral_bands);
}

Readings readings_of_three(const ArrayFacts& facts, bool channels_first) {
  const auto [n, h, w] = std::array{facts.shape[0], facts.shape[1], facts.shape[2]};
  if (channels_first) return names_labels(facts.key, facts.path) && n > 1 ? Readings{"NHW", "CHW"} : Readings{"CHW"};
  if (is_color_count(w)) return {"HWC"};
  const ArrayHint hint = hint_of_names(facts.key, facts.path);
  if (is_clearly_one_image(n, h, w)) return {"HWC", "HWZ", "NHW"};
  const bool may_be_last = hint != ArrayHint::stack && may_be_channels_last(n, h, w);
  if (may_be_last && (n == h || w < n))
    return hint == ArrayHint::volume ? Readings{"HWZ", "HWC", "NHW"} : Readings{"HWC", "HWZ", "NHW"};
  if (may_be_last) return {"CHW", "ZHW", "NHW", "HWC"};
  if (!may_be_channels_first(facts, hint)) return {"NHW"};
  if (hint == ArrayHint::stack) return {"NHW", "CHW", "ZHW"};
  const bool is_deep = hint == ArrayHint::volume ? n > max_colors : n > max_planes_of_a_sample;
  return is_deep && !names_channels(facts.key, facts.path) ? Readings{"ZHW", "CHW", "NHW"}
                                                           : Readings{"CHW", "ZHW", "NHW"};
}

/// So many that they may as well be steps of time or slices, as in radar events of 384 x 384 x 49.
bool may_be_slices_last(uint64_t h, uint64_t w, uint64_t c) {
  return c > max_multispectral_bands &&
         (std::min(h, w) >= min_image_side || (h == w && h >= min_plane_side && c <= max_steps_of_an_event));
}

Readings readings_of_four(const Shape& shape) {
  const auto [n, h, w, c] = std::array{shape[0], shape[1], shape[2], shape[3]};
  if (c <= max_colors) return {"NHWC"};
  // Few channels, fewer than rows and columns, or square patches of many bands.
  const bool is_last = h > max_colors && w != c && (c < std::min(h, w) || h == w || (n == 1 && h > w));
  if (!is_last) return {"NCHW", "NHWC", "NZHW", "TCHW", "CZHW"};
  return may_be_slices_last(h, w, c) ? Readings{"NHWC", "NHWZ", "CHWZ", "NCHW"} : Readings{"NHWC"};
}

Readings readings_of_five(const Shape& shape) {
  if (shape[4] <= max_colors) return {"NZHWC", "NCZHW", "NTCHW"};
  return shape[1] <= shape[2] ? Readings{"NCZHW", "NTCHW", "NZHWC"} : Readings{"NTCHW", "NCZHW", "NZHWC"};
}

Readings readings_of(const ArrayFacts& facts, bool channels_first) {
  const Shape& shape = facts.shape;
  if (shape.size() == 3) return readings_of_three(facts, channels_first);
  if (shape.size() == 4) return channels_first ? Readings{"NCHW"} : readings_of_four(shape);
  return shape.size() == 5 ? readings_of_five(shape) : Readings{"NTZHWC", "NTCZHW", "NTZCHW"};
}

/// "5 images of 32 x 32 with 3 channels".
std::string describe_reading(const ArrayAxes& axes) {
  const uint64_t slices = axes.size("TZ");
  const std::string_view noun = axes.letters.find('T') != std::string::npos ? "sequence" : "volume";
  return fmt::format("{} of {}{} x {} with {}", count_of(axes.size("N"), slices > 1 ? noun : "image"),
                     slices > 1 ? fmt::format("{} x ", slices) : "", axes.size("H"), axes.size("W"),
                     count_of(axes.size("C"), "channel"));
}

AmbiguousInput ask_about(const ArrayFacts& facts, std::string_view fault, const Readings& readings,
                         const ReadOptions& options) {
  AmbiguousInput question =
      ask_for_axes(fmt::format("has the shape {}, {}", shape_text(facts.shape), fault), facts.shape, readings, options);
  question.key = facts.key;
  return question;
}

AxesOrUnread axes_by_shape(const ArrayFacts& facts, const ReadOptions& options) {
  const Shape& shape = facts.shape;
  const Readings readings = readings_of(facts, options.channels_first);
  ArrayAxes axes{shape, std::string(readings[0])};
  if (readings.size() == 1) return axes;
  axes.doubt = ask_about(facts, "which can be read in several ways", readings, options);
  if (!names_labels(facts.key, facts.path)) return *axes.doubt;
  // Labels seldom have channels.
  if (shape.size() == 3 && !is_clearly_one_image(shape[0], shape[1], shape[2])) axes.letters = "NHW";
  return axes;
}

/// Whether --axes takes a colour image's rows for channels, and its channels for columns. It is then meant for other
/// arrays.
bool turns_colors_into_columns(const ArrayAxes& axes) {
  return axes.letters.ends_with("CHW") && axes.size("W") <= max_colors &&
         std::min(axes.size("C"), axes.size("H")) >= min_image_side;
}

bool is_long_row(uint64_t length) {
  return length >= min_flat_image &&
         (side_of_square(length) > 0 || (length % 3 == 0 && side_of_square(length / 3) > 0));
}

/// For an array of two axes.
bool is_table_of_metadata(const Shape& shape) {
  return shape[1] < min_image_side || (shape[0] < min_image_side && !is_long_row(shape[1]));
}

/// The square images, gray or in colour, that a row of this length can hold.
std::vector<Advice> square_shapes(uint64_t length) {
  if (const uint64_t side = side_of_square(length); side > 0)
    return {{{{"shape", fmt::format("{0}x{0}", side)}}, "a gray image in each row"}};
  const uint64_t side = length % 3 == 0 ? side_of_square(length / 3) : 0;
  if (side == 0) return {};
  return {{{{"shape", fmt::format("3x{0}x{0}", side)}, {"axes", "CHW"}}, "an image in each row, channels first"},
          {{{"shape", fmt::format("{0}x{0}x3", side)}, {"axes", "HWC"}}, "an image in each row, channels last"}};
}

/// For an array of two axes.
std::vector<Advice> readings_of_table(const Shape& shape) {
  std::vector<Advice> readings = square_shapes(shape[1]);
  const Advice one_image{{{"axes", "HW"}}, describe_reading({shape, "HW"})};
  readings.insert(has_sides_of_an_image(shape) ? readings.begin() : readings.end(), one_image);
  return readings;
}

Skipped skipped_table(const Shape& shape, bool warns) {
  if (!warns || is_table_of_metadata(shape)) return {"2-axis array (for one image, set the option axes to HW)"};
  return {"2-axis array", Note::flat_array, readings_of_table(shape)};
}

AxesOrUnread axes_of_labels(const ArrayFacts& facts, const ReadOptions& options) {
  const Shape& shape = facts.shape;
  std::string without_channels = options.axes;
  std::erase(without_channels, 'C');
  if (shape.size() > 2 && without_channels.size() == shape.size()) return ArrayAxes{shape, without_channels};
  if (shape.size() > 2) return axes_by_shape(facts, options);

  if (facts.is_one_hot || shape[1] == 1 || without_channels.size() > 2) return Skipped{"array of class labels"};
  // In a file of its own, it may belong to images that are skipped for their two axes, and must not count for them.
  const bool is_wanted = !facts.key.empty() || options.wants_labels;
  const bool is_map = is_wanted && !is_table_of_metadata(shape) && has_sides_of_an_image(shape);
  if (is_map || !without_channels.empty()) return ArrayAxes{shape, "HW"};
  return skipped_table(shape, false);
}

AxesOrUnread axes_of_flat(const ArrayFacts& facts, const ReadOptions& options) {
  const Shape& shape = facts.shape;
  if (shape.back() == product_of(options.shape)) {
    AxesOrUnread rows = axes_of_rows(shape.size() == 2 ? shape[0] : 1, options);
    if (auto* const axes = std::get_if<ArrayAxes>(&rows); axes != nullptr && shape.size() == 1) {
      axes->shape.erase(axes->shape.begin());
      axes->letters.erase(0, 1);
    }
    return rows;
  }
  if (shape == options.shape) return ArrayAxes{shape, options.axes.size() == 2 ? options.axes : "HW"};
  if (shape.size() == 1 || is_table_of_metadata(shape) || names_labels(facts.key, facts.path))
    return Skipped{"array whose rows do not have the size of the option shape"};
  return ask_for_shape(fmt::format("has the shape {}, but the given shape {} needs rows of {}", shape_text(shape),
                                   fmt::join(options.shape, "x"), count_of(product_of(options.shape), "value")),
                       shape[1]);
}

AmbiguousInput wrong_rank(const ArrayFacts& facts, const ReadOptions& options) {
  const Shape& shape = facts.shape;
  const std::string fault = fmt::format("but the option axes, {}, names {} axes", options.axes, options.axes.size());
  if (shape.size() > 2) return ask_about(facts, fault, readings_of(facts, false), options);
  AmbiguousInput question = ask_about(facts, fault, {"HW"}, options);
  question.answers = readings_of_table(shape);
  for (Advice& answer : question.answers) {
    if (answer.options.back().first != "axes") answer.options.emplace_back("axes", "");
  }
  return question;
}

AxesOrUnread axes_by_option(const ArrayFacts& facts, const ReadOptions& options) {
  ArrayAxes axes{facts.shape, options.axes};
  if (!turns_colors_into_columns(axes)) return axes;
  if (names_labels(facts.key, facts.path)) return axes_by_shape(facts, options);
  return ask_about(facts, fmt::format("which the axes {} would read as {}", options.axes, describe_reading(axes)),
                   readings_of(facts, false), options);
}

}  // namespace

uint64_t product_of(std::span<const uint64_t> sizes) {
  Uint128 product = 1;
  for (const uint64_t size : sizes) product = std::min<Uint128>(product * size, UINT64_MAX);
  return static_cast<uint64_t>(product);
}

std::string shape_text(const Shape& shape) {
  return fmt::format("({})", fmt::join(shape, ", "));
}

uint64_t ArrayAxes::size(std::string_view of) const {
  uint64_t product = 1;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (of.find(letters[i]) != std::string_view::npos) product = product_of(std::array{product, shape[i]});
  }
  return product;
}

bool has_sides_of_an_image(const Shape& shape) {
  const auto [shorter, longer] = std::minmax(shape[0], shape[1]);
  return longer / shorter < (is_long_row(shape[1]) ? max_aspect_with_flat_rows : max_image_aspect);
}

bool may_be_channels_last(uint64_t h, uint64_t w, uint64_t c) {
  if (w == c || std::min(h, w) < min_plane_side) return false;
  // Hyperspectral scenes, such as 145 x 145 x 200 and 1476 x 256 x 145, may be long, and have more bands than columns.
  if (std::min(h, w) >= min_scene_side && h <= max_scene_aspect * w && c <= max_hyperspectral_bands) return true;
  // Stacks of gray images are mostly square or long.
  return h == w || (c < std::min(h, w) && h <= clearly_longer * w);
}

Advice with_axes(std::string_view letters, std::string note, const ReadOptions& options) {
  Advice answer{{{"axes", std::string(letters)}}, std::move(note)};
  if (options.channels_first) answer.options.emplace_back("channels_first", "");  // The two exclude each other.
  return answer;
}

AmbiguousInput ask_for_axes(std::string message, const Shape& shape, const Readings& readings,
                            const ReadOptions& options) {
  const auto with_channels = std::ranges::find_if(
      readings, [](std::string_view letters) { return letters.find('C') != std::string_view::npos; });
  AmbiguousInput question{.message = std::move(message),
                          .axes = std::string(with_channels != readings.end() ? *with_channels : readings[0])};
  for (const std::string_view letters : readings)
    question.answers.push_back(with_axes(letters, describe_reading({shape, std::string(letters)}), options));
  return question;
}

uint64_t side_of_square(uint64_t area) {
  const auto side = static_cast<uint64_t>(std::llround(std::sqrt(static_cast<double>(area))));
  return side * side == area ? side : 0;
}

AmbiguousInput ask_for_shape(std::string message, uint64_t length) {
  AmbiguousInput question{std::move(message), square_shapes(length)};
  if (question.answers.empty())
    question.message += fmt::format("; set the option shape to sizes whose product is {}", length);
  return question;
}

AxesOrUnread axes_of_rows(uint64_t rows, const ReadOptions& options) {
  const Shape& row = options.shape;
  std::string_view letters = options.axes;
  if (letters.size() == row.size() + 1 && letters.starts_with('N')) letters.remove_prefix(1);
  if (letters.empty() && row.size() == 2) letters = "HW";
  if (letters.empty() && row.size() == 3) {
    const bool may_be_first = options.channels_first || is_color_count(row[0]);
    const bool may_be_last = !options.channels_first && is_color_count(row[2]);
    if (may_be_first != may_be_last) letters = may_be_first ? "CHW" : "HWC";
  }
  if (letters.size() != row.size()) {
    const Readings readings = row.size() == 2   ? Readings{"HW"}
                              : row.size() == 3 ? Readings{"CHW", "HWC", "ZHW"}
                                                : readings_of({row}, false);
    return ask_for_axes(fmt::format("needs a letter for each size of the shape {}", fmt::join(row, "x")), row, readings,
                        options);
  }
  ArrayAxes axes{row, 'N' + std::string(letters), row.size()};
  axes.shape.insert(axes.shape.begin(), rows);
  return axes;
}

AxesOrUnread decide_axes(const ArrayFacts& facts, const ReadOptions& options) {
  const Shape& shape = facts.shape;
  const size_t rank = shape.size();
  if (rank == 0 || product_of(shape) == 0) return Skipped{"empty array"};
  if (rank > max_rank) {
    return Failed{ProblemKind::unsupported,
                  fmt::format("its shape {} has more than six axes; reshape it to N x H x W x C", shape_text(shape))};
  }
  if (rank <= 2 && !options.shape.empty()) return axes_of_flat(facts, options);
  if (rank == 1) {
    if (!is_long_row(shape[0]) || names_labels(facts.key, facts.path)) return Skipped{"1-axis array"};
    return Skipped{fmt::format("1-axis array (for an image, set the option shape to {})",
                               square_shapes(shape[0]).front().options.front().second)};
  }
  const bool is_labels = names_labels(facts.key, facts.path);
  if (options.axes.size() == rank && (rank > 2 || !is_labels)) return axes_by_option(facts, options);
  if (options.axes.empty() && !facts.named_axes.empty()) return ArrayAxes{shape, facts.named_axes};
  if (is_labels) return axes_of_labels(facts, options);
  if (!options.axes.empty() && (rank > 2 || !is_table_of_metadata(shape))) return wrong_rank(facts, options);
  if (rank > 2) return axes_by_shape(facts, options);
  if (options.axes.empty() && names_one_image(facts.key) && has_sides_of_an_image(shape) && shape[1] > max_colors) {
    return ArrayAxes{shape, "HW"};
  }
  return skipped_table(shape, true);
}

}  // namespace pixstat::inline formats
