#include "core/dataset/source.hpp"

#include <catch2/catch.hpp>
#include <sys/stat.h>

#include "core/scan/pass.hpp"
#include "tests/support/scratch.hpp"

namespace pixstat::test {
namespace {

using Paths = std::vector<std::string>;

Paths listed(const Scratch& scratch, const Options& options = {}) {
  const Storage storage({});
  const Selection selection = selection_of(options);
  const auto feed = list_sources({{"data", scratch.path()}}, std::nullopt, storage, selection);
  Paths paths;
  while (const auto item = feed->next()) paths.push_back(item->id.path);
  return paths;
}

TEST_CASE("a folder is walked by name, past what is hidden", "[dataset]") {
  const Scratch scratch;
  for (const char* name : {"b/2.png", "b/10.png", "a.png", "Z.png", "b/c/x.png", "c.png", ".git/a.png", "b/._2.png",
                           "__MACOSX/a.png", "Thumbs.db"}) {
    scratch.write(name, "");
  }
  CHECK(listed(scratch) == Paths{"Z.png", "a.png", "b/10.png", "b/2.png", "b/c/x.png", "c.png"});
}

TEST_CASE("links are followed, and cycles cut", "[dataset]") {
  const Scratch scratch;
  scratch.write("a/1.png", "");
  scratch.link("a/up", "..");
  scratch.link("b", "a");
  CHECK(listed(scratch) == Paths{"a/1.png", "b/1.png"});
}

TEST_CASE("globs match paths within the source", "[dataset]") {
  const Scratch scratch;
  for (const char* name : {"train/a.jpg", "train/masks/a.png", "trainer.png", "val.tar", "val/b.jpg"})
    scratch.write(name, "");
  const auto [include, exclude, expected] = GENERATE(table<Paths, Paths, Paths>({
      {{"*.jpg"}, {}, {"train/a.jpg", "val/b.jpg", "val.tar"}},  // The archive may hold some.
      {{"train"}, {}, {"train/a.jpg", "train/masks/a.png"}},
      {{"./train/"}, {"*/masks/*"}, {"train/a.jpg"}},
      {{"train/*", "val.tar/x/*"}, {"*.png"}, {"train/a.jpg", "val.tar"}},
      {{}, {"train", "val*"}, {"trainer.png"}},
  }));
  CHECK(listed(scratch, {.include = include, .exclude = exclude}) == expected);
}

TEST_CASE("the allowed roots hold against links, whether or not their targets exist", "[dataset]") {
  const Scratch scratch;
  scratch.write("root/in/a.png", "");
  scratch.write("root-2/secret.png", "");
  scratch.link("root/inner", "in");
  scratch.link("root/outer", "../root-2");
  scratch.link("root/dangling", "outer/none.png");
  scratch.link("root/loop", "loop");
  const AllowedRoots roots({scratch.path("root")});
  for (const char* name : {"root", "root/inner/a.png", "root/none", "root/loop"})
    CHECK_NOTHROW(roots.check(scratch.path(name), name));
  for (const char* name : {"root-2", "root/outer", "root/outer/secret.png", "root/dangling", "root/inner/../.."}) {
    CHECK_THROWS_WITH(roots.check(scratch.path(name), name), Catch::StartsWith(name));
  }
  CHECK_NOTHROW(roots.check(File::open(scratch.path("root/inner/a.png")), "a"));
  CHECK_THROWS_AS(roots.check(File::open(scratch.path("root/outer/secret.png")), "secret"), Error);
}

}  // namespace
}  // namespace pixstat::test
