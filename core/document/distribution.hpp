#pragma once

#include <functional>

#include "core/document/kind_group.hpp"

namespace pixstat::inline document {

/// One channel's values in a document's units, from the histograms in its state.
class Distribution {
 public:
  /// Bin i counts the values from start + i * width up to the next bin's.
  struct Bins {
    double start = 0;
    double width = 0;
    std::vector<uint64_t> counts;
  };

  /// The document's options must count values.
  Distribution(const Document& document, size_t channel);

  bool empty() const { return values_.empty(); }
  /// The most by which a value was moved when it was counted.
  double error() const { return error_; }
  /// NumPy's inverted_cdf: the least value that has this share of all at or below it. Not if it is empty.
  double quantile(double share) const;
  /// NumPy's default: it interpolates between the two nearest values. Not if it is empty.
  double linear_quantile(double share) const;
  /// For bytes, one for each value. Otherwise up to 256 between min and max, each a whole number of keys wide.
  Bins bins() const;
  /// Of what `map` makes of the values.
  Moments moments_of(const std::function<double(double)>& map) const;
  /// The first Wasserstein distance: how far, on average, values must move to make the one into the other.
  double distance_to(const Distribution& other) const;

 private:
  double smallest_gap() const;

  KindGroup kinds_;
  double error_ = 0;
  /// Rising, each with the count of those up to and including it.
  std::vector<std::pair<double, uint64_t>> values_;
};

}  // namespace pixstat::inline document
