#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

namespace pixstat::inline api {

/// Counts requests. Thread-safe.
class RequestMetrics {
 public:
  /// `route` must have static lifetime, and come from a small fixed set.
  void add(std::string_view route, unsigned status, double seconds);
  /// In Prometheus's text format.
  std::string text() const;

 private:
  static constexpr std::array<double, 8> bounds{0.001, 0.01, 0.05, 0.25, 1, 10, 60, 600};

  struct Route {
    std::map<unsigned, uint64_t> by_status;
    std::array<uint64_t, bounds.size()> at_most{};
    uint64_t count = 0;
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string_view, Route> routes_;
};

}  // namespace pixstat::inline api
