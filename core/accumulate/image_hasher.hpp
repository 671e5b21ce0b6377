#pragma once

#include <memory>
#include <vector>

#include "core/accumulate/image_hashes.hpp"
#include "core/accumulate/perceptual_hash.hpp"
#include "core/image/color.hpp"

namespace pixstat::inline accumulate {

/// Makes a unit's hashes from its blocks, in whatever shape and order they come. Blocks may not hold single planes.
class ImageHasher {
 public:
  ImageHasher(const ImageInfo& info, const Recolor& recolor);

  /// For another thread, which takes other blocks of the same unit.
  std::unique_ptr<ImageHasher> for_part() const;
  void consume(const PixelBlock& block, Recolor& recolor);
  void merge(ImageHasher& part);
  ImageHashes finish();

 private:
  /// Where a column or a row lies in the grid. Its sides are measured in 16ths of a pixel.
  struct Overlap {
    size_t first_cell;
    size_t last_cell;
  };
  struct PartialRows;

  ImageHasher(const ImageHasher&) = default;
  static Overlap cells_of(size_t index, size_t side);
  static double weight(size_t cell, size_t index, size_t side);
  Bytes without_alpha(Bytes pixels);
  void add_piece(Bytes pixels, const PixelBlock& block, size_t y);
  void add_row(Bytes row, size_t y, size_t z);
  void add_to_columns(Bytes row);
  template <class Sum, class Column>
  std::array<double, grid_side> cell_sums(std::span<const Column> columns) const;
  void empty_columns();

  size_t width_;
  size_t height_;
  size_t stored_pixel_bytes_;
  SampleType type_;
  size_t channels_;
  size_t samples_;
  std::optional<double> nodata_;
  bool has_grid_;
  uint64_t seed_;
  /// Rows that come in pieces, as from tiles, are put together here, by all parts.
  std::shared_ptr<PartialRows> partial_rows_;

  uint64_t sum_of_rows_ = 0;
  std::vector<uint8_t> colors_;
  /// Each sample's sum over consecutive rows that lie in one row of the grid: in the first for bytes, else the second.
  std::vector<uint16_t> byte_columns_;
  std::vector<double> columns_;
  size_t summed_rows_ = 0;
  size_t last_row_ = 0;
  BrightnessGrid grid_{};
};

}  // namespace pixstat::inline accumulate
