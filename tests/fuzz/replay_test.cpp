#include <catch2/catch.hpp>

#include <filesystem>

#include "tests/fuzz/harnesses.hpp"
#include "tests/support/scratch.hpp"

namespace pixstat::test {

// A file's name begins with its harness's.
TEST_CASE("what the fuzzers found is refused or read, without a fault", "[fuzz]") {
  for (const auto& entry : std::filesystem::directory_iterator(PIXSTAT_TESTS_DIR "/fuzz/found")) {
    const std::string name = entry.path().filename();
    CAPTURE(name);
    CHECK_NOTHROW(run_harness(name.substr(0, name.find('-')), as_bytes(read_file(entry.path()))));
  }
}

}  // namespace pixstat::test
