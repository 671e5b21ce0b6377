// make-example FOLDER: writes a small dataset of sunsets and meadows, with a gray picture and a broken download.
#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <random>

#include "core/base/atomic_file.hpp"
#include "tests/support/image_writers.hpp"

namespace {

using pixstat::test::Picture;

/// A gradient between two colours, with some grain.
Picture landscape(std::array<double, 3> top, std::array<double, 3> bottom, size_t samples, std::mt19937& random) {
  Picture picture{160 + random() % 160, 120 + random() % 120, samples};
  for (size_t i = 0; i < picture.width * picture.height * samples; ++i) {
    const size_t row = i / samples / picture.width;
    const double level = std::lerp(top.at(i % samples), bottom.at(i % samples),
                                   static_cast<double>(row) / static_cast<double>(picture.height));
    picture.values.push_back(static_cast<uint16_t>(level + static_cast<double>(random() % 16)));
  }
  return picture;
}

void write_example(const std::filesystem::path& folder) {
  using namespace pixstat;
  const auto save = [&](const std::string& name, const std::string& bytes) {
    std::filesystem::create_directories((folder / name).parent_path());
    write_output(folder / name, as_bytes(bytes));
  };
  std::mt19937 random(1);
  for (int i = 0; i < 12; ++i) {
    save(fmt::format("sunset/{:02}.jpg", i), test::jpeg_of(landscape({60, 40, 110}, {240, 130, 30}, 3, random)));
    save(fmt::format("meadow/{:02}.png", i), test::png_of(landscape({130, 180, 235}, {40, 120, 20}, 3, random)));
  }
  save("meadow/fog.jpg", test::jpeg_of(landscape({220}, {90}, 1, random)));
  save("sunset/broken.jpg", test::jpeg_of(landscape({60, 40, 110}, {240, 130, 30}, 3, random)).substr(0, 2000));
}

}  // namespace

int main(int argc, char** argv) try {
  write_example(argc > 1 ? argv[1] : "example");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
