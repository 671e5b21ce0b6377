// serial-share SOURCE: runs the stages of a scan in turn on one thread, and prints the share of the time that each of
// the two serial ones takes, in percent. That includes the time of a helper process, for which the thread waits.
// SOURCE is a folder of images, or one container.
#include <fmt/format.h>
#include <oneapi/tbb/task_arena.h>

#include <chrono>
#include <filesystem>

#include "core/scan/pipeline.hpp"

namespace pixstat {
namespace {

template <class Work>
void add_time(double& total, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  total += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void measure(const std::string& source) {
  const ScanRequest request{.sources = {{source, source}}};
  Progress progress;
  Pass pass(request, {}, progress);
  const std::unique_ptr<Feed> feed = list_sources(request.sources, std::nullopt, pass.storage, pass.selection);
  const std::optional<Item> container = std::filesystem::is_directory(source) ? std::nullopt : feed->next();
  std::optional<Container> opened;
  if (container) opened.emplace(*container, pass.selection, [](uint64_t /*bytes*/) {});
  const auto inner = opened ? opened->read() : nullptr;

  DatasetTally tally;
  HeldHistograms histograms;
  const auto merge = [&](const Item& item, const Outcome& outcome) {
    record(item, outcome, pass.tally_options, tally);
  };
  Pipeline pipeline(inner ? *inner : *feed, opened ? &*opened : nullptr, pass, histograms, {merge});
  double listing = 0;
  double examining = 0;
  double merging = 0;
  for (std::unique_ptr<Pipeline::Batch> batch; add_time(listing, [&] { batch = pipeline.fill(); }), batch;) {
    add_time(examining, [&] { pipeline.examine_all(*batch); });
    add_time(merging, [&] {
      pipeline.merge_all(*batch);
      batch.reset();
    });
  }
  const double percent = (listing + examining + merging) / 100;
  fmt::print("{} {}\n", listing / percent, merging / percent);
}

}  // namespace
}  // namespace pixstat

int main(int argc, char** argv) try {
  tbb::task_arena(1).execute([&] { pixstat::measure(argc > 1 ? argv[1] : "."); });
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
