#include <cstdlib>

#include "tests/fuzz/harnesses.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  static const char* const name = std::getenv("PIXSTAT_HARNESS");
  pixstat::test::run_harness(name != nullptr ? name : "", {data, size});
  return 0;
}
