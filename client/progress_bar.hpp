#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "client/front_end.hpp"
#include "pixstat/scan.hpp"

namespace pixstat::inline client {

std::string progress_line(const ProgressReport& progress);

/// Shows a scan's progress until it is destroyed. The files are counted in parallel with the scan.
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
