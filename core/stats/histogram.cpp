#include "core/stats/histogram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/wire.hpp"

namespace pixstat::inline stats {
namespace {

/// Keeps 10 of a double's 52 fraction bits.
constexpr int dropped_bits = 42;
constexpr int32_t highest_key = 0x7FF << (52 - dropped_bits);
/// A few zeros are shorter than a new run's key.
constexpr int32_t longest_gap = 3;

double value_of_key(int32_t key) {
  const auto size = std::bit_cast<double>(static_cast<uint64_t>(std::abs(key)) << dropped_bits);
  return std::copysign(std::min(size, std::numeric_limits<double>::max()), key);
}

template <class T>
void count_paged(std::span<const T> values, size_t stride, std::optional<double> nodata, Histogram& histogram) {
  // Spares most samples the search for their page.
  std::array<Histogram::Page*, 256> known{};
  for (size_t i = 0; i < values.size(); i += stride) {
    const auto value = static_cast<int32_t>(static_cast<double>(values[i]));
    if (value == nodata) continue;
    Histogram::Page*& page = known[value >> 8 & 255];
    if (page == nullptr) page = &histogram.page_of(value);
    ++(*page)[value & 255];
  }
}

template <class T>
void count_wide(std::span<const T> values, size_t stride, NodataTest is_missing, ValueCounts& counts) {
  for (size_t i = 0; i < values.size(); i += stride) {
    if (const auto value = static_cast<double>(values[i]); !is_missing(value)) counts.add(value);
  }
}

/// Returns how many it counted.
template <size_t Tables>
size_t count_in_turn(Bytes samples, std::array<uint32_t, 256>* __restrict tables) {
  const uint8_t* __restrict next = samples.data();
  for (size_t rounds = samples.size() / Tables; rounds > 0; --rounds, next += Tables) {
#pragma GCC unroll 8
    for (size_t i = 0; i < Tables; ++i) ++tables[i][next[i]];
  }
  return samples.size() / Tables * Tables;
}

}  // namespace

void Histogram::merge(const Histogram& other) {
  wide_.merge(other.wide_);
  for (const auto& [number, more] : other.pages_) {
    Page& page = pages_[number];
    for (size_t i = 0; i < page.size(); ++i) page[i] += more[i];
  }
}

std::vector<std::pair<double, uint64_t>> Histogram::counts() const {
  std::vector<std::pair<double, uint64_t>> counts;
  for (const auto& [number, page] : pages_) {
    for (int32_t i = 0; i < 256; ++i) {
      if (const uint64_t count = page[static_cast<size_t>(i)]; count > 0) counts.emplace_back(number * 256 + i, count);
    }
  }
  std::ranges::copy(wide_.counts(), std::back_inserter(counts));
  return counts;
}

std::string Histogram::text() const {
  std::string text;
  int32_t next = 0;
  for (const auto& [value, count] : counts()) {
    const auto key = static_cast<int32_t>(value);
    if (text.empty() || key - next > longest_gap) {
      text += fmt::format("{}{}:{}", text.empty() ? "" : " ", key, count);
    } else {
      for (; next < key; ++next) text += ",0";
      text += fmt::format(",{}", count);
    }
    next = key + 1;
  }
  return text;
}

std::optional<Histogram> Histogram::parse(std::string_view text, SampleType type) {
  Histogram histogram;
  if (text.empty()) return histogram;
  if (!is_paged(type)) histogram.wide_.mark_as_rounded();
  for (const std::string_view run : split(text, ' ')) {
    const size_t colon = run.find(':');
    std::optional<int32_t> key = parse_number<int32_t>(run.substr(0, colon));
    if (!key || colon == std::string_view::npos) return std::nullopt;
    for (const std::string_view word : split(run.substr(colon + 1), ',')) {
      const auto count = parse_number<uint64_t>(word);
      if (!count || *key < -highest_key || *key > highest_key) return std::nullopt;
      if (*count > 0 && is_paged(type)) histogram[*key] += *count;
      if (*count > 0 && !is_paged(type)) histogram.wide_.add(value_of_key(*key), *count);
      ++*key;
    }
  }
  return histogram;
}

// Varints: the number of pages, each page's number and counts, and then the wide values.
std::string Histogram::compressed() const {
  std::string bytes;
  add_varint(bytes, pages_.size());
  for (const auto& [number, page] : pages_) {
    add_varint(bytes, to_zigzag(number));
    for (const uint64_t count : page) add_varint(bytes, count);
  }
  return bytes + wide_.compressed();
}

Histogram Histogram::from_compressed(std::string_view bytes) {
  Histogram histogram;
  const auto read = [&] { return take_varint(bytes); };
  for (uint64_t pages = read(); pages > 0; --pages)
    std::ranges::generate(histogram.pages_[static_cast<int32_t>(from_zigzag(read()))], read);
  histogram.wide_ = ValueCounts::from_compressed(bytes);
  return histogram;
}

HistogramCounter::HistogramCounter(SampleType type, size_t samples, size_t channels, std::optional<double> nodata,
                                   bool are_scaled_integers)
    : type_(type), samples_(samples), nodata_(nodata), channels_(channels) {
  for (Histogram& channel : channels_) {
    if (!are_scaled_integers && !Histogram::is_paged(type)) channel.wide() = ValueCounts(ValueCounts::max_float_values);
  }
  if (type == SampleType::uint8) tables_.resize(samples == 1 ? 6 : 2 * samples);
}

void HistogramCounter::consume(Bytes pixels) {
  if (!tables_.empty()) return count_bytes(pixels);
  with_sample_type(type_, [&]<class T>(T) {
    for (size_t i = 0; i < channels_.size() && !pixels.empty(); ++i) {
      const std::span<const T> values = as_samples<T>(pixels).subspan(i);
      Histogram::is_paged(type_) ? count_paged(values, samples_, nodata_, channels_[i])
                                 : count_wide(values, samples_, NodataTest(nodata_), channels_[i].wide());
    }
  });
}

void HistogramCounter::count_bytes(Bytes pixels) {
  if (bytes_in_tables_ + pixels.size() > UINT32_MAX) empty_tables();
  bytes_in_tables_ += pixels.size();
  size_t table = 0;
  for (const uint8_t sample : pixels.subspan(tables_.size() == 6 ? count_in_turn<6>(pixels, tables_.data()) : 0)) {
    ++tables_[table][sample];
    if (++table == tables_.size()) table = 0;
  }
}

void HistogramCounter::empty_tables() {
  for (size_t table = 0; table < tables_.size(); ++table) {
    if (table % samples_ >= channels_.size()) continue;
    if (nodata_) tables_[table].at(static_cast<size_t>(*nodata_)) = 0;
    Histogram::Page& page = channels_[table % samples_].page_of(0);
    for (size_t value = 0; value < page.size(); ++value) page[value] += tables_[table][value];
  }
  std::ranges::fill(tables_, std::array<uint32_t, 256>{});
  bytes_in_tables_ = 0;
}

std::vector<Histogram> HistogramCounter::finish() {
  empty_tables();
  return std::move(channels_);
}

}  // namespace pixstat::inline stats
