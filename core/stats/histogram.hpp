#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/image/kind.hpp"
#include "core/stats/value_counts.hpp"

namespace pixstat::inline stats {

/// How often each value of a channel occurs. Counts just add, so no order matters.
class Histogram {
 public:
  /// Memory is taken by the page, so only for the ranges that hold values.
  using Page = std::array<uint64_t, 256>;

  /// Integers of up to 16 bits are counted in pages, and all other values in `wide`.
  static bool is_paged(SampleType type) { return bytes_of(type) <= 2 && type != SampleType::float16; }

  /// A page stays where it is.
  Page& page_of(int32_t value) { return pages_[value >> 8]; }
  uint64_t& operator[](int32_t value) { return page_of(value)[value & 255]; }
  ValueCounts& wide() { return wide_; }
  const ValueCounts& wide() const { return wide_; }
  void merge(const Histogram& other);
  /// How many counters it holds. One for a wide value takes the memory of three.
  size_t bins() const { return pages_.size() * Page().size() + 3 * wide_.size(); }

  /// The values that occur, with their counts: first those of the pages, rising, and then the others.
  std::vector<std::pair<double, uint64_t>> counts() const;

  /// For one without wide values: runs of keys, as in "3:10,0,2 40:1" for ten 3s, two 5s and one 40.
  std::string text() const;
  /// For a `type` that is not paged, a key is the top 22 bits of a double.
  static std::optional<Histogram> parse(std::string_view text, SampleType type);

  /// For the cache: mostly a byte or two for each value that occurs.
  std::string compressed() const;
  static Histogram from_compressed(std::string_view bytes);

  bool operator==(const Histogram&) const = default;

 private:
  std::map<int32_t, Page> pages_;
  ValueCounts wide_;
};

/// Counts the values of one image, or of part of it.
class HistogramCounter {
 public:
  /// Of a pixel's samples, the first `channels` are counted. More of `are_scaled_integers` stay exact than of floats.
  HistogramCounter(SampleType type, size_t samples, size_t channels, std::optional<double> nodata,
                   bool are_scaled_integers);

  void consume(Bytes pixels);
  std::vector<Histogram> finish();

 private:
  void count_bytes(Bytes pixels);
  void empty_tables();

  SampleType type_;
  size_t samples_;
  std::optional<double> nodata_;
  std::vector<Histogram> channels_;
  /// For bytes, a table for each sample of two pixels, so that equal neighbours do not wait for one counter.
  std::vector<std::array<uint32_t, 256>> tables_;
  uint64_t bytes_in_tables_ = 0;
};

}  // namespace pixstat::inline stats
