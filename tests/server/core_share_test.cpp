#include "server/jobs/core_share.hpp"

#include <catch2/catch.hpp>

#include <future>
#include <thread>

#include "core/base/working.hpp"

namespace pixstat::test {
namespace {

TEST_CASE("no more threads have a turn than there are cores, and each gets its own", "[server]") {
  CoreShare share(2);
  SharingObserver observer(share, "scan");
  std::atomic<int> working = 0;
  std::atomic<int> too_many = 0;
  std::atomic<int> turns = 0;
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 20; ++i, ++turns) {
        const Working turn({&observer, "a.png"});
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

TEST_CASE("a long turn on the only core lets another thread in", "[server]") {
  CoreShare share(1);
  SharingObserver observer(share, "scan");
  std::atomic<int> others = 0;
  const auto other = [&] {
    const Working turn({&observer, "a.png"});
    ++others;
  };
  const Working turn({&observer, "a.png"});
  const Working inner({&observer, "b.png"});
  {
    const Waiting pause;
    std::async(std::launch::async, other).get();
  }
  const auto waiting = std::async(std::launch::async, other);
  while (others < 2) Working::poll();
  CHECK(others == 2);
}

}  // namespace
}  // namespace pixstat::test
