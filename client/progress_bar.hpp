#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "pixstat/scan.hpp"

namespace pixstat::inline client {

/// `total_bytes` is 0 while it is not known.
std::string progress_line(uint64_t images, uint64_t bytes, uint64_t total_bytes, double seconds);

/// Draws a scan's progress on the terminal until it is destroyed. The files are counted in parallel with the scan.
class ProgressBar {
 public:
  ProgressBar(const ScanRequest& request, const Progress& progress);

 private:
  void draw_until(const std::stop_token& stop, const Progress& progress) const;

  std::atomic<uint64_t> total_bytes_ = 0;
  std::jthread counter_;
  std::jthread drawer_;
};

}  // namespace pixstat::inline client
