#include <catch2/catch.hpp>

#include "core/formats/registry.hpp"
#include "tests/formats/canvas.hpp"
#include "tests/support/image_writers.hpp"
#include "tests/support/simd_targets.hpp"

namespace pixstat::test {
namespace {

Canvas decoded(const std::string& file) {
  Canvas canvas;
  sniff(as_bytes(file))->decode(ImageFile(MemorySource(as_bytes(file))), canvas);
  return canvas;
}

std::string_view unread(const std::string& file) try {
  decoded(file);
  return "whole";
} catch (const BadImage& error) {
  return name_of(error.kind());
}

TEST_CASE("every PNG colour type, depth, filter and interlacing gives what libpng was given", "[formats]") {
  const auto [samples, bits] = GENERATE(table<size_t, unsigned>(
      {{1, 1}, {1, 2}, {1, 4}, {1, 8}, {1, 16}, {2, 8}, {2, 16}, {3, 8}, {3, 16}, {4, 8}, {4, 16}}));
  const bool interlaced = GENERATE(false, true);
  const int filter = GENERATE(range(-1, 5));
  for (const auto& [width, height] : {std::pair(1U, 1U), {2U, 9U}, {9U, 2U}, {33U, 17U}}) {
    const Picture picture = noise(width, height, samples, width, bits);
    const std::string file = png_of(picture, {interlaced, filter});
    CAPTURE(samples, bits, interlaced, filter, width);
    on_every_target([&] { CHECK((decoded(file).values == picture.values)); });
  }
}

TEST_CASE("Paeth breaks its ties as the specification does", "[formats]") {
  Picture picture = noise(300, 200, 3, 1, 3);  // Few values, so many ties; and more than one block of rows.
  picture.bits = 8;
  const std::string file = png_of(picture, {.filter = 4});
  on_every_target([&] { CHECK((decoded(file).values == picture.values)); });
}

TEST_CASE("a PNG too large to inflate at once is streamed", "[formats]") {
  Picture picture = filled(2100, 1001, {1, 300, 20'000, 65'535}, 16);
  for (size_t i = 0; i < picture.values.size(); i += 1009) picture.values[i] = static_cast<uint16_t>(i);
  CHECK((decoded(png_of(picture, {.interlaced = GENERATE(false, true)})).values == picture.values));
}

TEST_CASE("a PNG cut before the end of its pixels is truncated, and one cut after them is whole", "[formats]") {
  const std::string file = png_of(noise(8, 8, 1, 1, 2), {.palette = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {0, 0, 0}}});
  const size_t pixels_end = file.size() - 12;
  for (size_t size = 4; size < file.size(); ++size) {
    CAPTURE(size);
    CHECK(unread(file.substr(0, size)) == (size < pixels_end ? "truncated" : "whole"));
  }
}

TEST_CASE("no changed byte of a PNG's header, palette or pixels goes unnoticed", "[formats]") {
  const std::string file = png_of(noise(8, 8, 1, 1, 1), {.palette = {{1, 2, 3}, {4, 5, 6}}});
  for (size_t at = 4; at < file.size() - 12; ++at) {
    std::string damaged = file;
    damaged[at] ^= 0x10;
    CAPTURE(at);
    CHECK(unread(damaged) != "whole");
  }
}

TEST_CASE("a JPEG cut anywhere before its end marker is truncated", "[formats]") {
  const std::string file = jpeg_of(noise(24, 24, 3), {.progressive = GENERATE(false, true)});
  for (size_t size = 3; size < file.size() - 2; ++size) {
    CAPTURE(size);
    CHECK(unread(file.substr(0, size)) == "truncated");
  }
}

TEST_CASE("a JPEG's oddities that cost no pixels are no damage", "[formats]") {
  const std::string file = jpeg_of(noise(24, 24, 3), {.progressive = GENERATE(false, true)});
  const std::string unended = file.substr(0, file.size() - 2);
  const auto pixels = decoded(file).values;
  CHECK(decoded(unended).values == pixels);
  CHECK(decoded(file + "trailer").values == pixels);

  const Canvas junk_in_header = decoded(std::string(file).insert(file.find("\xFF\xDB"), "junk"));
  CHECK(junk_in_header.values == pixels);
  CHECK(junk_in_header.notes.empty());
  const Canvas padded = decoded(unended + std::string(50, '\0') + "\xFF\xD9");
  CHECK(padded.values == pixels);
  CHECK(padded.notes == std::vector{Note::stray_jpeg_data});
}

TEST_CASE("a cut JPEG that was patched up is still left out", "[formats]") {
  const std::string file = jpeg_of(noise(64, 64, 3));
  const std::string half = file.substr(0, file.size() / 2);
  CHECK(unread(half + "\xFF\xD9") == "corrupt");
  CHECK(unread(half + std::string(50'000, '\0')) == "truncated");
}

TEST_CASE("a PNM of fewer than 16 bits declares its white", "[formats]") {
  const auto [max_value, white] =
      GENERATE(table<int, int>({{255, 0}, {256, 256}, {1023, 1023}, {65534, 65534}, {65535, 0}}));
  const Canvas canvas = decoded("P2 1 1 " + std::to_string(max_value) + " 200");
  CHECK(canvas.info.white == white);
  CHECK(canvas.values == std::vector<uint16_t>{200});
}

TEST_CASE("text is not taken for an image", "[formats]") {
  CHECK(sniff(as_bytes(GENERATE("BMW 320i, 1998, sold for scrap", "P1 is the first player", "GIFs to add", ""))) ==
        nullptr);
}

}  // namespace
}  // namespace pixstat::test
