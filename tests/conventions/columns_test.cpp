#include "core/conventions/columns.hpp"

#include <catch2/catch.hpp>

namespace pixstat::test {
namespace {

using Headings = std::initializer_list<std::string_view>;

void check_headings(bool (*rule)(std::string_view), Headings fitting, Headings others) {
  for (const Headings& headings : {fitting, others}) {
    for (const std::string_view heading : headings) {
      CAPTURE(heading);
      CHECK(rule(heading) == (headings.begin() == fitting.begin()));
    }
  }
}

TEST_CASE("a heading of whole images is one word, or a nested field of that name", "[conventions]") {
  check_headings(is_image_heading, {"image", "IMG", "Pixels", "pixel_values", "observation.image"},
                 {"", "image_id", "image.path", "pixel0", "mask", "image images"});
}

TEST_CASE("a heading of one pixel is a word and a number", "[conventions]") {
  check_headings(is_pixel_heading, {"pixel0", "Pixel 783", "px_3", "pix.1", "pixel_2_5"},
                 {"", "pixel", "7", "feature_1", "pixel_spacing_0"});
}

TEST_CASE("run lengths are no pixels", "[conventions]") {
  check_headings(is_run_length_heading, {"EncodedPixels", "rle", "PredictionString"}, {"", "pixels"});
}

TEST_CASE("a heading of paths is told from other headings, and from a path", "[conventions]") {
  check_headings(is_path_heading, {"Path", "file_name", "fname", "ImageId", "id_code", "Image Index", "GalaxyID"},
                 {"", "label", "width", "img_07", "images/a", "images\\a"});
}

}  // namespace
}  // namespace pixstat::test
