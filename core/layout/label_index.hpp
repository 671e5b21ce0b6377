#pragma once

#include <map>
#include <vector>

#include "core/layout/series.hpp"

namespace pixstat::inline layout {

/// Finds an image's labels by their paths within the source.
class LabelIndex {
 public:
  explicit LabelIndex(SeriesNamer namer) : namer_(std::move(namer)) {}

  /// Labels are numbered from 0, in the order in which they are added.
  void add(std::string_view label);

  /// Those that the format gives the image of this path. Unlike all others, their paths are the document's.
  std::vector<size_t> find_own(std::string_view image) const;
  /// The labels that name the image's sample, and whose folders fit its folders best.
  std::vector<size_t> find(std::string_view image) const;

 private:
  SeriesNamer namer_;
  std::vector<std::string> paths_;
  /// By the hash of a sample's name together with one of the label's folders, since many folders may have a 0.png.
  std::multimap<uint64_t, size_t> labels_;
};

}  // namespace pixstat::inline layout
