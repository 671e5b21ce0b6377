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

/// A few large planes, as a satellite or a microscope gives for one sample.
bool may_be_bands_first(uint64_t n, uint64_t h, uint64_t w) {
  return n > 1 && n <= max_planes_of_a_sample && std::min(h, w) >= std::max(clearly_longer * n, min_image_side) &&
         (h != mnist_side || w != mnist_side);
}

/// Hyperspectral scenes, such as 145 x 145 x 200 and 610 x 340 x 103. Stacks of gray images are mostly square or long.
bool may_be_a_scene(uint64_t n, uint64_t h, uint64_t w) {
  return h != w && std::min(n, h) >= min_scene_side && n <= max_scene_aspect * h && w <= max_hyperspectral_bands;
}

/// Few channels, fewer than rows and columns, or square patches of many bands.
bool is_clearly_channels_last(uint64_t h, uint64_t w, uint64_t c) {
  return c <= max_colors || c < std::min(h, w) || (h == w && w != c && h > max_colors);
}

Readings readings_of_three(const ArrayFacts& facts, bool channels_first) {
  const auto [n, h, w] = std::array{facts.shape[0], facts.shape[1], facts.shape[2]};
  if (channels_first) return names_labels(facts.key, facts.path) && n > 1 ? Readings{"NHW", "CHW"} : Readings{"CHW"};
  if (is_color_count(w)) return {"HWC"};
  if ((n > 1 && is_color_count(n)) || (may_be_bands_first(n, h, w) && names_one_sample(facts.key, facts.path)))
    return {"NHW", "CHW", "ZHW"};
  if (clearly_longer * w < std::min(n, h) && (n == h || w <= max_multispectral_bands)) return {"HWC", "HWZ", "NHW"};
  return {"NHW"};
}

Readings readings_of(const ArrayFacts& facts, bool channels_first) {
  const Shape& shape = facts.shape;
  if (shape.size() == 3) return readings_of_three(facts, channels_first);
  if (shape.size() == 5) return {"NZHWC", "NCZHW", "NTCHW"};
  if (shape.size() == 6) return {"NTZHWC", "NTCZHW", "NTZCHW"};
  if (channels_first) return {"NCHW"};
  const bool is_doubtful = shape[0] == 1 ? shape[1] < shape[2] && shape[2] == shape[3]
                                         : !is_clearly_channels_last(shape[1], shape[2], shape[3]);
  if (shape[3] > max_colors && (is_doubtful || shape[1] <= max_colors)) return {"NCHW", "NHWC", "NZHW", "TCHW", "CZHW"};
  return {"NHWC"};
}

/// "5 images of 32 x 32 with 3 channels".
std::string describe_reading(const ArrayAxes& axes) {
  const uint64_t slices = axes.size("TZ");
  const std::string_view noun = axes.letters.find('T') != std::string::npos ? "sequence" : "volume";
  return fmt::format("{} of {}{} x {} with {}", count_of(axes.size("N"), slices > 1 ? noun : "image"),
                     slices > 1 ? fmt::format("{} x ", slices) : "", axes.size("H"), axes.size("W"),
                     count_of(axes.size("C"), "channel"));
}

AmbiguousInput ask_for_axes(std::string message, const Shape& shape, const Readings& readings,
                            const ReadOptions& options) {
  AmbiguousInput question{std::move(message)};
  for (const std::string_view letters : readings) {
    const ArrayAxes axes{shape, std::string(letters)};
    Advice& answer = question.answers.emplace_back(Advice{{{"axes", axes.letters}}, describe_reading(axes)});
    if (options.channels_first) answer.options.emplace_back("channels_first", "");  // The two exclude each other.
  }
  return question;
}

AxesOrUnread axes_by_shape(const ArrayFacts& facts, const ReadOptions& options) {
  const Shape& shape = facts.shape;
  const Readings readings = readings_of(facts, options.channels_first);
  ArrayAxes axes{shape, std::string(readings[0])};
  if (readings.size() > 1) {
    axes.doubt = ask_for_axes(fmt::format("has the shape {}, which can be read in several ways", shape_text(shape)),
                              shape, readings, options);
    if (!names_labels(facts.key, facts.path)) return *axes.doubt;
  } else if (axes.letters == "NHW" && !names_labels(facts.key, facts.path)) {
    const bool may_be_one = may_be_bands_first(shape[0], shape[1], shape[2]) && !names_a_stack(facts.key, facts.path);
    if (may_be_one || may_be_a_scene(shape[0], shape[1], shape[2])) axes.doubt = Skipped{"", Note::scene};
  }
  return axes;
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
  if (!warns || is_table_of_metadata(shape)) return {"2-axis array (for one image, add --axes HW)"};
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
    return Skipped{"array whose rows do not have the size of --shape"};
  return ask_for_shape(fmt::format("has the shape {}, but --shape {} needs rows of {}", shape_text(shape),
                                   fmt::join(options.shape, "x"), count_of(product_of(options.shape), "value")),
                       shape[1]);
}

AmbiguousInput wrong_rank(const ArrayFacts& facts, const ReadOptions& options) {
  const Shape& shape = facts.shape;
  const std::string message = fmt::format("has the shape {}, but --axes {} names {} axes", shape_text(shape),
                                          options.axes, options.axes.size());
  if (shape.size() > 2) return ask_for_axes(message, shape, readings_of(facts, false), options);
  AmbiguousInput question{message, readings_of_table(shape)};
  for (Advice& answer : question.answers) {
    if (answer.options.back().first != "axes") answer.options.emplace_back("axes", "");
  }
  return question;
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

uint64_t side_of_square(uint64_t area) {
  const auto side = static_cast<uint64_t>(std::llround(std::sqrt(static_cast<double>(area))));
  return side * side == area ? side : 0;
}

AmbiguousInput ask_for_shape(std::string message, uint64_t length) {
  AmbiguousInput question{std::move(message), square_shapes(length)};
  if (question.answers.empty()) question.message += fmt::format("; add --shape with sizes whose product is {}", length);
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
    return ask_for_axes(fmt::format("needs a letter for each size of --shape {}", fmt::join(row, "x")), row, readings,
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
    return Skipped{fmt::format("1-axis array (for an image, add --shape {})",
                               square_shapes(shape[0]).front().options.front().second)};
  }
  const bool is_labels = names_labels(facts.key, facts.path);
  if (options.axes.size() == rank && (rank > 2 || !is_labels)) return ArrayAxes{shape, options.axes};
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
