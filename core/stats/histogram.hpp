#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/image/kind.hpp"

namespace pixstat {

/// How often each value of a channel occurs. An integer of up to 16 bits is its own key. Any other value is rounded to
/// 11 significant bits, which moves it by at most 2^-11 of itself. Counts just add, so no order matters.
class Histogram {
 public:
  /// Memory is allocated in pages, and only for the ranges that contain values.
  using Page = std::array<uint64_t, 256>;

  static bool is_exact_for(SampleType type) { return bytes_of(type) <= 2 && type != SampleType::float16; }
  static int32_t rounded_key(double value);
  static double value_of(int32_t key, SampleType type);

  /// The distance between the values of adjacent keys, near a value of this size.
  static double step_at(double size, SampleType type);

  /// The reference stays valid.
  Page& page_of(int32_t key) { return pages_[key >> 8]; }
  uint64_t& operator[](int32_t key) { return page_of(key)[key & 255]; }
  void merge(const Histogram& other);

  /// The keys that occur, in ascending order, with their counts.
  std::vector<std::pair<int32_t, uint64_t>> counts() const;

  /// Runs of keys, as in "3:10,0,2 40:1" for ten 3s, two 5s and one 40.
  std::string text() const;
  static std::optional<Histogram> parse(std::string_view text);

  /// For the cache: mostly a byte or two for each value that occurs.
  std::string compressed() const;
  static Histogram from_compressed(std::string_view bytes);

  bool operator==(const Histogram&) const = default;

 private:
  std::map<int32_t, Page> pages_;
};

/// Counts the values of one image, or of part of it.
class HistogramCounter {
 public:
  /// Of a pixel's samples, the first `channels` are counted.
  HistogramCounter(SampleType type, size_t samples, size_t channels, std::optional<double> nodata);

  void consume(Bytes pixels);
  std::vector<Histogram> finish();

 private:
  void count_bytes(Bytes pixels);

  SampleType type_;
  size_t samples_;
  std::optional<double> nodata_;
  std::vector<Histogram> channels_;
  /// For bytes, a table for each sample of two pixels, so that equal neighbours do not wait for one counter.
  std::vector<std::array<uint32_t, 256>> tables_;
};

}  // namespace pixstat
