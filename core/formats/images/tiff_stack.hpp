#pragma once

#include "core/formats/format.hpp"
#include "core/formats/images/tiff_directories.hpp"

namespace pixstat::inline formats {

/// Which of a TIFF's pages are counted, and as what.
struct TiffStack {
  /// The pages' numbers: a slice's channels, then the next slice's.
  std::vector<uint64_t> order{0};
  /// The directory of each page number. If empty, the pages lie back to back behind the first one's directory.
  std::vector<uint64_t> directories;
  /// Pages a slice. Under `pages_are_rows`, rows a slice.
  size_t channels = 1;
  /// How tifffile stores an H x W x C array by default: H pages of W x C.
  bool pages_are_rows = false;
  /// What the description says a page's samples are, where tifffile has stored three or four of them as RGB.
  enum class Samples : uint8_t { as_tagged, channels, slices } samples = Samples::as_tagged;
  /// A palette is then only a way to show the values.
  bool is_microscopy = false;
  std::vector<std::string> channel_names;
  std::vector<Note> notes;

  bool is_one_page() const { return order.size() == 1 && order.front() == 0 && samples != Samples::slices; }
};

/// An axis along which pages follow each other: 'C' for channels, 'H' for rows, and any other letter for slices.
struct PageAxis {
  char letter;
  uint64_t size;
};

/// What a file's description says about its pages.
struct DescribedPages {
  /// The slowest first.
  std::vector<PageAxis> axes;
  /// False if only their sizes are known.
  bool is_named = true;
  /// `order` is in the sequence of `axes`; if it is empty, so are the pages.
  TiffStack stack{.order = {}};
};

// These give none for a description of another kind, and throw BadImage. The reader is on the first page.
std::optional<DescribedPages> describe_imagej(std::string_view description, const TiffReader& tiff);
std::optional<DescribedPages> describe_ome(std::string_view description, std::string_view file_name,
                                           const ImageInfo& page, const TiffPages& pages);
std::optional<DescribedPages> describe_tifffile(std::string_view description, const ImageInfo& page);

/// Goes by the description and --axes. Of pages that neither explains, it takes the first, or all as slices for labels.
/// If they are equal, it tells the file of its doubt.
TiffStack find_stack(const ImageFile& file, const TiffReader& tiff, const TiffLayout& first, const TiffPages& pages);

/// The image that its pages make, which may be just one. It points into both arguments.
ImageInfo info_of_stack(const TiffLayout& first, const TiffStack& stack);

/// The sink has begun with `whole`. It holds at most the pages of one slice.
void decode_stack(const ByteSource& file, TiffReader& tiff, const TiffLayout& first, const TiffStack& stack,
                  const ImageInfo& whole, PixelSink& sink);

}  // namespace pixstat::inline formats
