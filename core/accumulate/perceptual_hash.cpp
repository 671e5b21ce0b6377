#include "core/accumulate/perceptual_hash.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace pixstat::inline accumulate {
namespace {

constexpr size_t hash_bits = 128;
/// None of the lowest frequencies is higher along either axis.
constexpr size_t frequencies = 13;

/// A row for each frequency.
BrightnessGrid dct_basis() {
  BrightnessGrid basis{};
  for (size_t frequency = 0; frequency < grid_side; ++frequency) {
    for (size_t i = 0; i < grid_side; ++i)
      basis[frequency][i] = std::cos(std::numbers::pi * static_cast<double>((2 * i + 1) * frequency) / (2 * grid_side));
  }
  return basis;
}

/// Places in the grid, by their distance from its first corner.
std::array<size_t, grid_side * grid_side> lowest_first() {
  std::array<size_t, grid_side * grid_side> places{};
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [](size_t place) {
    const size_t row = place / grid_side;
    const size_t column = place % grid_side;
    return row * row + column * column;
  });
  return places;
}

/// Transforms the first columns, and makes rows of them.
template <size_t Columns>
BrightnessGrid transposed_dct(const BrightnessGrid& grid) {
  static const BrightnessGrid basis = dct_basis();
  // An even frequency is the same on both halves, and an odd one has opposite signs.
  constexpr size_t half = grid_side / 2;
  BrightnessGrid folded;
  for (size_t y = 0; y < half; ++y) {
    for (size_t x = 0; x < Columns; ++x) {
      folded[y][x] = grid[y][x] + grid[grid_side - 1 - y][x];
      folded[half + y][x] = grid[y][x] - grid[grid_side - 1 - y][x];
    }
  }
  BrightnessGrid result{};
  for (size_t frequency = 0; frequency < frequencies; ++frequency) {
    std::array<double, Columns> sums{};
#pragma GCC unroll 1  // Or g++ does not vectorise it.
    for (size_t x = 0; x < Columns; ++x) {
      for (size_t y = 0; y < half; ++y) sums[x] += basis[frequency][y] * folded[frequency % 2 * half + y][x];
    }
    for (size_t x = 0; x < Columns; ++x) result[x][frequency] = sums[x];
  }
  return result;
}

}  // namespace

std::array<uint64_t, 2> perceptual_hash(const BrightnessGrid& grid) {
  static const auto places = lowest_first();
  const BrightnessGrid spectrum = transposed_dct<frequencies>(transposed_dct<grid_side>(grid));
  const auto at = [&](size_t rank) { return spectrum[places[rank] / grid_side][places[rank] % grid_side]; };
  double largest = 0;
  for (size_t rank = 0; rank <= hash_bits; ++rank) largest = std::max(largest, std::abs(at(rank)));
  // Symmetry makes many terms zero, and their sign would be that of a rounding error.
  const double noise = largest * 1e-9;
  std::array<uint64_t, 2> hash{};
  for (size_t bit = 0; bit < hash_bits; ++bit) hash[bit / 64] |= static_cast<uint64_t>(at(bit + 1) > noise) << bit % 64;
  const int ones = std::popcount(hash[0]) + std::popcount(hash[1]);
  return ones >= 32 && ones <= 96 ? hash : std::array<uint64_t, 2>{};
}

}  // namespace pixstat::inline accumulate
