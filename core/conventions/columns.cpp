#include "core/conventions/columns.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace pixstat::inline conventions {
namespace {

constexpr std::string_view image_headings = "image images img pixel pixels pixel_values";
/// A number follows these.
constexpr std::string_view pixel_heading_starts = "pixel pixels pix px pxl";
constexpr std::string_view run_length_headings = "encodedpixels encoded_pixels rle predictionstring";
/// These may stand anywhere in a heading, as in "filename".
constexpr std::array<std::string_view, 4> path_heading_parts{"path", "file", "image", "img"};

}  // namespace

bool is_image_heading(std::string_view heading) {
  return is_among(lower_case(heading.substr(heading.rfind('.') + 1)), image_headings);
}

bool is_pixel_heading(std::string_view heading) {
  const size_t number = heading.find_first_of("0123456789");
  if (number == std::string_view::npos) return false;
  std::string word = lower_case(heading.substr(0, number));
  std::erase_if(word, [](char c) { return c < 'a' || c > 'z'; });
  return is_among(word, pixel_heading_starts);
}

bool is_run_length_heading(std::string_view heading) {
  return is_among(lower_case(heading), run_length_headings);
}

bool is_path_heading(std::string_view heading) {
  // A text such as "img_07" or "images/a" is a value.
  if (heading.find_first_of("0123456789/\\") != std::string_view::npos) return false;
  const std::string text = lower_case(heading);
  return text.starts_with("id") || text.ends_with("id") || text.ends_with("name") ||
         std::ranges::any_of(path_heading_parts, [&](auto part) { return text.find(part) != std::string::npos; });
}

}  // namespace pixstat::inline conventions
