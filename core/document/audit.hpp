#pragma once

#include "core/document/duplicates.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline document {

/// What --audit says of the used images. Every list is bounded.
struct Audit {
  struct Named {
    std::string path;
    double value;
  };
  struct Size {
    uint32_t width;
    uint32_t height;
    uint64_t images;
    /// The slices of a volume, and otherwise 0.
    uint32_t depth = 0;
  };
  struct Copies {
    uint64_t count;
    Sameness kind;
    bool across_splits;
    bool across_classes;
    /// Those that are copies across splits come first.
    std::vector<std::string> paths;
    /// Of each path, if the set is across splits. Empty for a path that is in none.
    std::vector<std::string> splits;
  };

  /// The quantiles that the next three hold. An aspect ratio is width over height.
  static constexpr std::array<double, 7> shares{0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};
  std::vector<double> widths, heights, aspect_ratios;
  /// The same quantiles of the volumes' slices. Empty without volumes.
  std::vector<double> depths;
  uint64_t distinct_sizes = 0;
  std::vector<Size> common_sizes;
  /// All images, with their widths and heights rounded as far as it takes to leave few.
  std::vector<Size> size_cells;

  /// By mean, by mean, by std, and by how many stds they lie from the others in one of their looks.
  std::vector<Named> darkest, brightest, flattest, unusual;

  uint64_t blank_images = 0;
  std::vector<std::string> first_blank;

  uint64_t duplicate_sets = 0;
  /// In the order of Sameness.
  std::array<uint64_t, 3> sets_by_kind{};
  uint64_t sets_across_splits = 0;
  uint64_t sets_across_classes = 0;
  /// Those that are copies of an image which would be kept.
  uint64_t surplus_images = 0;
  /// Those across splits first, then those across classes, then the largest.
  std::vector<Copies> duplicates;

  /// Each channel's share; none for floats.
  std::vector<std::optional<double>> clipped_low, clipped_high;
};

/// The document's options must ask for it.
Audit audit_of(const Document& document);
/// The only part of an audit that depends on the chosen split.
void add_clipped(const Document& document, Audit& audit);

}  // namespace pixstat::inline document
