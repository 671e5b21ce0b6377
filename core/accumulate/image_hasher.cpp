#include "core/accumulate/image_hasher.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "core/base/fingerprint.hpp"
#include "core/base/limits.hpp"
#include "core/base/packing.hpp"
#include "core/stats/kernels.hpp"

namespace pixstat::inline accumulate {
namespace {

constexpr size_t min_hashed_side = 8;
/// So many bytes can be summed in 16 bits.
constexpr size_t max_summed_rows = 257;
constexpr size_t samples_worth_a_kernel = 16;

}  // namespace

struct ImageHasher::PartialRows {
  struct Row {
    std::vector<uint8_t> bytes;
    size_t pixels = 0;
  };

  std::mutex mutex;
  /// By slice and row.
  std::map<std::pair<size_t, size_t>, Row> rows;
  bool has_overflowed = false;
};

ImageHasher::ImageHasher(const ImageInfo& info, const Recolor& recolor)
    : width_(info.width),
      height_(info.height),
      stored_pixel_bytes_(info.pixel_bytes()),
      type_(recolor.type()),
      channels_(recolor.kind().without_alpha().channels),
      samples_(recolor.samples()),
      nodata_(recolor.nodata()),
      has_grid_(info.depth == 1 && std::min(width_, height_) >= min_hashed_side),
      seed_(hash_of(as_bytes(packed(info.width, info.height, info.depth, type_, recolor.rescale())), 0)),
      partial_rows_(std::make_shared<PartialRows>()) {}

std::unique_ptr<ImageHasher> ImageHasher::for_part() const {
  std::unique_ptr<ImageHasher> part(new ImageHasher(*this));
  part->sum_of_rows_ = part->summed_rows_ = 0;
  part->grid_ = {};
  return part;
}

ImageHasher::Overlap ImageHasher::cells_of(size_t index, size_t side) {
  return {index * grid_side / side, (index * grid_side + grid_side - 1) / side};
}

double ImageHasher::weight(size_t cell, size_t index, size_t side) {
  return static_cast<int>(std::min((cell + 1) * side, (index + 1) * grid_side) -
                          std::max(cell * side, index * grid_side));
}

Bytes ImageHasher::without_alpha(Bytes pixels) {
  if (samples_ == channels_) return pixels;
  const size_t from = samples_ * bytes_of(type_);
  const size_t to = channels_ * bytes_of(type_);
  colors_.resize(pixels.size() / from * to);
  for (size_t i = 0; i * from < pixels.size(); ++i) std::copy_n(&pixels[i * from], to, &colors_[i * to]);
  return colors_;
}

void ImageHasher::consume(const PixelBlock& block, Recolor& recolor) {
  for (size_t row = 0; row < block.height; ++row) {
    const Bytes pixels =
        without_alpha(recolor.convert({block.data + row * block.stride_bytes, block.width * stored_pixel_bytes_}));
    const size_t y = block.y + row * block.y_step;
    block.width == width_ ? add_row(pixels, y, block.z) : add_piece(pixels, block, y);
  }
}

void ImageHasher::add_piece(Bytes pixels, const PixelBlock& block, size_t y) {
  const size_t size = channels_ * bytes_of(type_);
  std::unique_lock lock(partial_rows_->mutex);
  auto& rows = partial_rows_->rows;
  partial_rows_->has_overflowed |= rows.size() * width_ * size > limits::partial_row_bytes;
  if (partial_rows_->has_overflowed) return rows.clear();
  PartialRows::Row& row = rows[{block.z, y}];
  row.bytes.resize(width_ * size);
  const size_t run = block.x_step == 1 ? pixels.size() : size;
  for (size_t i = 0; i * run < pixels.size(); ++i)
    std::copy_n(&pixels[i * run], run, &row.bytes[(block.x + i * block.x_step) * size]);
  if ((row.pixels += block.width) < width_) return;
  const auto whole = rows.extract({block.z, y});
  lock.unlock();
  add_row(whole.mapped().bytes, y, block.z);
}

void ImageHasher::add_row(Bytes row, size_t y, size_t z) {
  // XXH3 with a seed would derive a new secret for each row.
  const std::array placed{hash_of(row, 0), uint64_t{z * height_ + y}};
  sum_of_rows_ += hash_of({reinterpret_cast<const uint8_t*>(placed.data()), sizeof placed}, seed_);
  if (!has_grid_) return;
  const Overlap cells = cells_of(y, height_);
  const Overlap last_cells = cells_of(last_row_, height_);
  const bool joins = cells.first_cell == last_cells.last_cell && cells.last_cell == last_cells.first_cell;
  if (!joins || summed_rows_ == max_summed_rows) empty_columns();
  add_to_columns(row);
  ++summed_rows_;
  last_row_ = y;
}

void ImageHasher::add_to_columns(Bytes row) {
  if (type_ == SampleType::uint8) {
    return summed_rows_ == 0 ? byte_columns_.assign(row.begin(), row.end()) : add_each(row, byte_columns_);
  }
  if (summed_rows_ == 0) columns_.assign(width_ * channels_, 0);
  const NodataTest is_missing(nodata_);
  with_sample_type(type_, [&]<class T>(T) {
    const auto samples = as_samples<T>(row);
    for (size_t i = 0; i < samples.size(); ++i) {
      const auto value = static_cast<double>(samples[i]);
      columns_[i] += is_missing(value) ? 0 : value;
    }
  });
}

template <class Sum, class Column>
std::array<double, grid_side> ImageHasher::cell_sums(std::span<const Column> columns) const {
  const auto sum = [&](size_t x, size_t end) {
    const auto samples = columns.subspan(x * channels_, (end - x) * channels_);
    if constexpr (std::is_integral_v<Column>) {
      if (samples.size() >= samples_worth_a_kernel) return static_cast<double>(sum_of(samples));
    }
    return static_cast<double>(std::accumulate(samples.begin(), samples.end(), Sum{0}));
  };
  std::array<double, grid_side> sums{};
  // A cell takes the pixels that end in it, gives a part of the first to the cell before, and gets one of the next.
  double given = 0;
  for (size_t cell = 0, x = 0; cell < grid_side; ++cell) {
    const size_t end = (cell + 1) * width_ / grid_side;
    const auto part = static_cast<int>((cell + 1) * width_ % grid_side);
    const double got = part == 0 ? 0 : part * sum(end, end + 1);
    sums[cell] = grid_side * sum(std::exchange(x, end), end) - std::exchange(given, got) + got;
  }
  return sums;
}

void ImageHasher::empty_columns() {
  if (std::exchange(summed_rows_, 0) == 0) return;
  const auto sums =
      type_ == SampleType::uint8 ? cell_sums<int64_t, uint16_t>(byte_columns_) : cell_sums<double, double>(columns_);
  const Overlap cells = cells_of(last_row_, height_);
  for (size_t y = cells.first_cell; y <= cells.last_cell; ++y) {
    const double share = weight(y, last_row_, height_);
    for (size_t x = 0; x < grid_side; ++x) grid_[y][x] += share * sums[x];
  }
}

void ImageHasher::merge(ImageHasher& part) {
  part.empty_columns();
  sum_of_rows_ += part.sum_of_rows_;
  for (size_t y = 0; y < grid_side; ++y) std::ranges::transform(grid_[y], part.grid_[y], grid_[y].begin(), std::plus());
}

ImageHashes ImageHasher::finish() {
  if (partial_rows_->has_overflowed) return {};
  empty_columns();
  return {sum_of_rows_, has_grid_ ? perceptual_hash(grid_) : std::array<uint64_t, 2>{}};
}

}  // namespace pixstat::inline accumulate
