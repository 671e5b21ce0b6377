#include <catch2/catch.hpp>

#include <csignal>
#include <filesystem>

#include "client/progress_bar.hpp"
#include "tests/support/image_writers.hpp"
#include "tests/support/process.hpp"

namespace pixstat::test {
namespace {

using Catch::Contains;
using Words = std::vector<std::string>;

struct Dataset : Scratch {
  Dataset() {
    write("data/a.png", png_of(filled(2, 1, {0, 51, 102})));
    write("data/b.png", png_of(filled(1, 1, {102})));
    write("data/c.png", png_of(filled(1, 1, {102, 102, 102})));
    write("data/\x1B[2Jcut.jpg", jpeg_of(noise(32, 32, 3)).substr(0, 700));
  }
};

TEST_CASE_METHOD(Dataset, "the table goes to standard output, and the rest to standard error", "[client]") {
  const Finished result = run({path("data")});
  CHECK(result.code == 0);
  CHECK(result.out ==
        "3 images: 2 RGB + 1 gray. 1 file failed.\n\n"
        "channel       mean        std   min   max   pixels\n"
        "R         0.200000   0.200000     0   0.4        4\n"
        "G         0.300000   0.100000   0.2   0.4        4\n"
        "B         0.400000   0.000000   0.4   0.4        4\n\n"
        "Values are uint8 / 255.\n\n"
        "Normalize(mean=[0.2, 0.3, 0.4], std=[0.2, 0.1, 1])  # std 1 where it is 0 or unknown: B\n");
  CHECK(result.err == "warning: could not use \\x1b[2Jcut.jpg (truncated): the file ends inside its pixel data\n");
  CHECK(run({"scan", "--quiet", "--", path("data")}).err.empty());
}

TEST_CASE_METHOD(Dataset, "-o writes what --json prints, and nothing when the scan fails", "[client]") {
  const Finished result = run({path("data"), "--json", "-o", path("a.json")});
  CHECK(read_document(result.out, "it").used == 3);
  CHECK(read_file(path("a.json")) == result.out);
  const Finished strict = run({path("data"), "--strict", "-o", path("a.json")});
  CHECK(strict.code == 1);
  CHECK(strict.out.empty());
  CHECK(read_file(path("a.json")) == result.out);
}

TEST_CASE_METHOD(Dataset, "a bad output path or source fails before anything is read", "[client]") {
  // Standard input never ends here, so a scan of it would not either.
  CHECK_THAT(run({"-", "-o", path("none/a.json")}).err, Contains("cannot write"));
  const Finished missing = run({"-", path("none")});
  CHECK(missing.code == 1);
  CHECK_THAT(missing.err, Contains("none does not exist"));
}

TEST_CASE_METHOD(Dataset, "masks without partners are left out too", "[client]") {
  write("data/photo.png", png_of(noise(32, 32, 3)));
  write("data/masks/unpaired.png", png_of(filled(32, 32, {1})));
  const Finished result = run({path("data")});
  CHECK_THAT(result.out, Contains("4 images") && Contains("Left out: 1 label in 'masks'.") && Contains("Normalize("));
  CHECK_THAT(run({path("data"), "--exclude", "masks/*"}).out, Contains("4 images") && Contains("Normalize("));
}

TEST_CASE("wrong usage exits 2 and says what is right", "[client]") {
  const auto [arguments, words] = GENERATE(table<Words, std::string>({
      {Words(), "name something to scan"},
      {{"x", "--colour", "rgb"}, "did you mean --color?"},
      {{"x", "--thread", "2"}, "did you mean --threads?"},
      {{"x", "-z"}, "no option -z"},
      {{"x", "--color", "hsv"}, "auto, rgb, gray or bands"},
      {{"x", "--threads", "-1"}, "1 to 1024"},
      {{"x", "--scale=0"}, "positive"},
      {{"x", "--scale", "nan"}, "positive"},
      {{"x", "--scale"}, "needs a value"},
      {{"x", "--json=no"}, "takes no value"},
      {{"x", "--server", "ftp://127.0.0.1"}, "http://HOST:PORT"},
      {{"serve"}, "--root"},
      {{"serve", "--root", ".", "--listen", "8470"}, "HOST:PORT"},
      {{"serve", "--root", ".", "--listen", "0.0.0.0:0"}, "PIXSTAT_TOKEN"},
  }));
  const Finished result = run(arguments);
  CHECK(result.code == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, Contains(words));
}

TEST_CASE("help has examples and the options, and the version is one line", "[client]") {
  CHECK_THAT(run({"--help"}).out,
             Contains("Examples:") && Contains("--channels-first") && Contains("-o, --output FILE"));
  CHECK_THAT(run({"serve", "-h"}).out, Contains("--listen"));
  CHECK_THAT(run({"--version"}).out, Catch::Matches("pixstat \\d+\\.\\d+\\.\\d+\n"));
}

TEST_CASE_METHOD(Scratch, "Ctrl-C exits 130 with no result, even while a pipe is silent", "[client]") {
  Process process({"-", "-o", path("a.json")});
  process.feed("\x89PNG");
  const Finished result = process.finish(SIGINT);
  CHECK(result.code == 130);
  CHECK(result.out.empty());
  CHECK(std::filesystem::is_empty(path()));
}

TEST_CASE("progress shows the rate at once, and the time left when the files are counted", "[client]") {
  CHECK(progress_line({3000, 10, 0, 2, "3,000 images"}) == "3,000 images  1,500 images/s");
  CHECK(progress_line({3000, 10, 40, 30, "3,000 images"}) ==
        "[=====               ]  25%  3,000 images  100 images/s  1 min 30 s left");
}

TEST_CASE("progress counts clips as clips, without a rate", "[client]") {
  CHECK(progress_line({2, 10, 0, 2, "2 clips with 370 frames"}) == "2 clips with 370 frames");
}

}  // namespace
}  // namespace pixstat::test
