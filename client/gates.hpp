#pragma once

#include "client/flag.hpp"
#include "pixstat/compare.hpp"

namespace pixstat::inline client {

struct FailedGate {
  /// The gate's flag, with underscores.
  std::string gate;
  std::string message;
};

/// The limits that make `pixstat compare` fail.
class Gates {
 public:
  std::vector<Flag> flags();
  /// Throws Error if the documents lack what a gate needs.
  std::vector<FailedGate> judge(const Comparison& comparison, const Document& first, const Document& second) const;

 private:
  std::optional<double> max_shift_;
  std::optional<double> max_std_ratio_;
  std::optional<double> max_wasserstein_;
  std::optional<double> min_images_;
  std::optional<double> max_count_change_;
  bool same_data_ = false;
};

}  // namespace pixstat::inline client
