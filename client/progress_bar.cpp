#include "client/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/terminal.hpp"
#include "core/base/sleep.hpp"
#include "core/base/text.hpp"
#include "core/document/summary.hpp"

namespace pixstat::inline client {
namespace {

std::string duration_text(double seconds) {
  const auto whole = static_cast<uint64_t>(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace

std::string progress_line(const ProgressReport& progress) {
  const auto& [images, bytes, total_bytes, seconds, counted] = progress;
  std::string counts = counted;
  // Clips and volumes differ too much in size for a rate.
  if (counted == count_of(images, "image"))
    counts += fmt::format("  {} images/s", with_commas(static_cast<uint64_t>(static_cast<double>(images) / seconds)));
  if (images == 0 && bytes > 0) counts = fmt::format("{} MB", with_commas(bytes / 1'000'000));
  if (total_bytes == 0 || bytes == 0) return counts;
  constexpr size_t width = 20;
  const double done = std::min(static_cast<double>(bytes) / static_cast<double>(total_bytes), 1.0);
  return fmt::format("[{:<{}}] {:3}%  {}  {} left", std::string(static_cast<size_t>(done * width), '='), width,
                     static_cast<int>(done * 100), counts, duration_text(seconds * (1 - done) / done));
}

ProgressBar::ProgressBar(const ScanRequest& request, const Progress& progress)
    : counter_([&](const std::stop_token& stop) { total_bytes_ = bytes_to_scan(request, stop).value_or(0); }),
      drawer_([&](const std::stop_token& stop) { draw_until(stop, progress); }) {}

void ProgressBar::draw_until(const std::stop_token& stop, const Progress& progress) const {
  const auto start = std::chrono::steady_clock::now();
  while (sleep_unless_stopped(std::chrono::milliseconds(100), stop)) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const UnitCounts units = progress.units();
    front_end().show_progress({units.used, progress.bytes, total_bytes_, elapsed.count(), describe_units(units)});
  }
  show_status("");
}

}  // namespace pixstat::inline client
