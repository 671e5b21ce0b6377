#pragma once

#include "document.hpp"

namespace pixstat::inline document {

/// How far a second dataset lies from a first.
struct Comparison {
  struct Row {
    std::string channel;
    /// Of the mean, in stds of the first. Infinite where that has none and the means differ.
    std::optional<double> shift;
    /// The second's over the first's.
    std::optional<double> std_ratio;
    /// In the documents' units.
    std::optional<double> wasserstein;
  };

  std::vector<Row> rows;
  bool has_distances = false;
  std::vector<std::string> warnings;
};

/// Gray is compared with each of R, G and B. Throws Error where the channels differ otherwise.
Comparison compare(const Document& first, const Document& second);
std::string write_comparison(const Comparison& comparison);

}  // namespace pixstat::inline document
