#pragma once

#include <map>
#include <mutex>

#include "core/dataset/source.hpp"
#include "core/image/pixels.hpp"

namespace pixstat {

/// The folder of --mask. Any thread may call it.
class Masks {
 public:
  /// Throws Error unless it is a folder within the fence.
  Masks(Source folder, const Reading& reading, bool heeds_exif);

  /// A byte for each pixel, 1 where the mask of the image at this path within the source is not zero, and otherwise 0.
  /// Memory is asked of `sink`. Throws BadImage, or Error if the scan cannot go on.
  Raster load(std::string_view image, PixelSink& sink);

 private:
  /// Files' names by their stems.
  using Listing = std::multimap<std::string, std::string, std::less<>>;

  std::string name_for(std::string_view image);
  Listing list(const std::string& folder) const;

  Source folder_;
  const Reading& reading_;
  bool heeds_exif_;
  std::mutex mutex_;
  std::map<std::string, Listing> listings_;
  size_t listed_names_ = 0;
};

}  // namespace pixstat
