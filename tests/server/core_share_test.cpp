#include "core/base/core_share.hpp"

#include <catch2/catch.hpp>

#include <future>
#include <thread>

namespace pixstat::test {
namespace {

TEST_CASE("no more threads have a turn than there are cores, and each gets its own", "[base]") {
  CoreShare share(2);
  std::atomic<int> working = 0;
  std::atomic<int> too_many = 0;
  std::atomic<int> turns = 0;
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 20; ++i, ++turns) {
        const CoreShare::Turn turn(&share);
        too_many += ++working > 2 ? 1 : 0;
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        --working;
      }
    });
  }
  threads.clear();
  CHECK(too_many == 0);
  CHECK(turns == 120);
}

TEST_CASE("a long turn on the only core lets another thread in", "[base]") {
  CoreShare share(1);
  std::atomic<int> others = 0;
  const auto other = [&] {
    const CoreShare::Turn turn(&share);
    ++others;
  };
  const CoreShare::Turn turn(&share);
  const CoreShare::Turn inner(&share);
  {
    const CoreShare::Pause pause;
    std::async(std::launch::async, other).get();
  }
  const auto waiting = std::async(std::launch::async, other);
  while (others < 2) CoreShare::offer();
  CHECK(others == 2);
}

}  // namespace
}  // namespace pixstat::test
