#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pixstat/document.hpp"

namespace pixstat {

/// Finds deep gray files whose names differ only in a band's suffix, as in scene_B02.tif and scene_B03.tif. Summed as
/// one channel, they would mix the bands. It compares each such name with the one before.
class BandFinder {
 public:
  void add(std::string_view path);
  void merge(const BandFinder& other);
  std::optional<Warning> warning() const;
  static auto fields(auto& self) { return std::tie(self.previous_, self.pair_); }

 private:
  std::string previous_;
  /// The first two that were found.
  std::optional<std::pair<std::string, std::string>> pair_;
};

}  // namespace pixstat
