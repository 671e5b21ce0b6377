#include <catch2/catch.hpp>
#include <libdeflate.h>

#include <filesystem>

#include "core/base/atomic_file.hpp"
#include "core/base/cores.hpp"
#include "core/base/fingerprint.hpp"
#include "core/base/handle.hpp"
#include "core/base/inflate.hpp"
#include "core/base/text.hpp"
#include "tests/support/scratch.hpp"

namespace pixstat::test {
namespace {

std::string gzipped(const std::string& text) {
  const Handle<libdeflate_compressor, libdeflate_free_compressor> compressor(libdeflate_alloc_compressor(6));
  std::string packed(text.size() + 100, '\0');
  packed.resize(libdeflate_gzip_compress(compressor.get(), text.data(), text.size(), packed.data(), packed.size()));
  return packed;
}

/// With a file name in its header, as gzip writes it.
std::string named(std::string gzip) {
  gzip[3] = 8;
  return gzip.insert(10, "name.tar", 9);
}

std::string inflated(std::string_view packed, size_t piece_bytes) {
  Inflater inflater(Inflater::Wrapper::gzip, [&] {
    const std::string_view piece = packed.substr(0, piece_bytes);
    packed.remove_prefix(piece.size());
    return as_bytes(piece);
  });
  std::string text;
  Buffer room(97);
  while (const size_t count = inflater.read(room.writable())) text += as_text(room.bytes().first(count));
  return text;
}

std::string squares(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += std::to_string(i * i);
  return text;
}

TEST_CASE("joined gzip members inflate as one, however the input is cut into pieces", "[base]") {
  const std::string first = squares(3000);
  const std::string packed = named(gzipped(first)) + gzipped("") + named(gzipped("end")) + std::string(40, '\0');
  const size_t piece_bytes = GENERATE(range(1U, 24U), 100U, 4096U, 1U << 20);
  CHECK(inflated(packed, piece_bytes) == first + "end");
}

TEST_CASE("a gzip stream that is cut anywhere, or has a wrong checksum, is refused", "[base]") {
  std::string packed = named(gzipped(squares(200)));
  for (size_t size = 0; size < packed.size(); ++size)
    CHECK_THROWS_AS(inflated(packed.substr(0, size), 64), InflateError);
  CHECK_THROWS_AS(inflated(packed + "something else entirely", 64), InflateError);
  packed[packed.size() - 6] ^= 1;
  CHECK_THROWS_WITH(inflated(packed, 64), Catch::Contains("checksum"));
}

TEST_CASE("the tightest cgroup quota bounds the cores", "[base]") {
  const Scratch scratch;
  const auto cores = [&] { return cgroup_cores(scratch.path("self"), scratch.path("mount")); };
  SECTION("version 2, on a parent") {
    scratch.write("self", "0::/jobs/mine\n");
    scratch.write("mount/jobs/mine/cpu.max", "max 100000\n");
    CHECK_FALSE(cores());
    scratch.write("mount/jobs/cpu.max", "250000 100000\n");
    scratch.write("mount/cpu.max", "800000 100000\n");
    CHECK(cores() == 3U);
  }
  SECTION("version 1, in a container that has only its own group mounted") {
    scratch.write("self", "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n");
    scratch.write("mount/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    scratch.write("mount/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    CHECK_FALSE(cores());
    scratch.write("mount/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    CHECK(cores() == 1U);
  }
}

TEST_CASE("a fingerprint is XXH3-128, and sums wrap", "[base]") {
  CHECK(Fingerprint::of(Bytes()).text() == "xxh3:99aa06d3014798d86001c324468d497f");  // xxHash's own test vector.
  Fingerprint sum = Fingerprint::parse("xxh3:" + std::string(32, 'f')).value();
  sum += Fingerprint{3};
  CHECK(sum.text() == "xxh3:" + std::string(31, '0') + "2");
  CHECK_FALSE(Fingerprint::parse("xxh3:" + std::string(32, 'g')));

  const std::string contents = squares(40'000);
  Hasher hasher;
  for (size_t at = 0; at < contents.size(); at += 999) hasher.add(as_bytes(contents.substr(at, 999)));
  CHECK(hasher.finish() == Fingerprint::of(as_bytes(contents)));
}

TEST_CASE("replacing a file keeps its permissions and leaves nothing else", "[base]") {
  namespace fs = std::filesystem;
  const Scratch scratch;
  scratch.write("a.json", "old");
  fs::permissions(scratch.path("a.json"), fs::perms::owner_all);
  write_output(scratch.path("a.json"), as_bytes("new"));
  CHECK(read_file(scratch.path("a.json")) == "new");
  CHECK(fs::status(scratch.path("a.json")).permissions() == fs::perms::owner_all);
  CHECK(std::distance(fs::directory_iterator(scratch.path()), {}) == 1);
}

TEST_CASE("users' text stays text", "[base]") {
  CHECK(printable("a\x1B[2J\n\xC2\x9B猫") == "a\\x1b[2J\\x0a\\xc2\\x9b猫");
  CHECK(shell_quoted("data/train") == "data/train");
  CHECK(shell_quoted("it's $(x)/*") == "'it'\\''s $(x)/*'");
}

}  // namespace
}  // namespace pixstat::test
