#include "core/stats/histogram.hpp"

#include <fmt/core.h>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include <bit>
#include <cmath>

#include "core/base/text.hpp"

namespace pixstat {
namespace {

/// Keeps 10 of a double's 52 fraction bits.
constexpr int dropped_bits = 42;
constexpr int32_t highest_key = 0x7FF << (52 - dropped_bits);
/// A few zeros are shorter than a new run's key.
constexpr int32_t longest_gap = 3;

template <class T>
void count_values(std::span<const T> values, size_t stride, bool exact, NodataTest is_missing, Histogram& histogram) {
  // Avoids the page lookup for most samples.
  std::array<std::pair<int32_t, Histogram::Page*>, 256> known{};
  for (size_t i = 0; i < values.size(); i += stride) {
    const auto value = static_cast<double>(values[i]);
    if (is_missing(value)) continue;
    const int32_t key = exact ? static_cast<int32_t>(value) : Histogram::rounded_key(value);
    auto& [number, page] = known[key >> 8 & 255];
    if (page == nullptr || number != key >> 8) std::tie(number, page) = std::pair(key >> 8, &histogram.page_of(key));
    ++(*page)[key & 255];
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

int32_t Histogram::rounded_key(double value) {
  const uint64_t half = uint64_t{1} << (dropped_bits - 1);
  const auto size = static_cast<int32_t>((std::bit_cast<uint64_t>(std::abs(value)) + half) >> dropped_bits);
  return value < 0 ? -size : size;
}

double Histogram::value_of(int32_t key, SampleType type) {
  if (is_exact_for(type)) return key;
  return std::copysign(std::bit_cast<double>(static_cast<uint64_t>(std::abs(key)) << dropped_bits), key);
}

double Histogram::step_at(double size, SampleType type) {
  return is_exact_for(type) || !std::isnormal(size) ? 1 : std::ldexp(1.0, std::ilogb(size) - (52 - dropped_bits));
}

void Histogram::merge(const Histogram& other) {
  for (const auto& [number, more] : other.pages_) {
    Page& page = pages_[number];
    for (size_t i = 0; i < page.size(); ++i) page[i] += more[i];
  }
}

std::vector<std::pair<int32_t, uint64_t>> Histogram::counts() const {
  std::vector<std::pair<int32_t, uint64_t>> counts;
  for (const auto& [number, page] : pages_) {
    for (int32_t i = 0; i < 256; ++i) {
      if (const uint64_t count = page[static_cast<size_t>(i)]; count > 0) counts.emplace_back(number * 256 + i, count);
    }
  }
  return counts;
}

std::string Histogram::text() const {
  std::string text;
  int32_t next = 0;
  for (const auto& [key, count] : counts()) {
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

std::optional<Histogram> Histogram::parse(std::string_view text) {
  Histogram histogram;
  if (text.empty()) return histogram;
  for (const std::string_view run : split(text, ' ')) {
    const size_t colon = run.find(':');
    std::optional<int32_t> key = parse_number<int32_t>(run.substr(0, colon));
    if (!key || colon == std::string_view::npos) return std::nullopt;
    for (const std::string_view word : split(run.substr(colon + 1), ',')) {
      const auto count = parse_number<uint64_t>(word);
      if (!count || *key < -highest_key || *key > highest_key) return std::nullopt;
      if (*count > 0) histogram[*key] += *count;
      ++*key;
    }
  }
  return histogram;
}

// Varints: for each key that occurs, its distance from the one before, and its count.
std::string Histogram::compressed() const {
  std::string bytes;
  int64_t previous = -highest_key;
  for (const auto& [key, count] : counts()) {
    protozero::add_varint_to_buffer(&bytes, static_cast<uint64_t>(key - std::exchange(previous, key)));
    protozero::add_varint_to_buffer(&bytes, count);
  }
  return bytes;
}

Histogram Histogram::from_compressed(std::string_view bytes) {
  Histogram histogram;
  int64_t key = -highest_key;
  for (const char* next = bytes.begin(); next != bytes.end();) {
    key += static_cast<int64_t>(protozero::decode_varint(&next, bytes.end()));
    histogram[static_cast<int32_t>(key)] = protozero::decode_varint(&next, bytes.end());
  }
  return histogram;
}

HistogramCounter::HistogramCounter(SampleType type, size_t samples, size_t channels, std::optional<double> nodata)
    : type_(type), samples_(samples), nodata_(nodata), channels_(channels) {
  if (type == SampleType::uint8) tables_.resize(samples == 1 ? 6 : 2 * samples);
}

void HistogramCounter::consume(Bytes pixels) {
  if (!tables_.empty()) return count_bytes(pixels);
  with_sample_type(type_, [&]<class T>(T) {
    for (size_t i = 0; i < channels_.size() && !pixels.empty(); ++i) {
      count_values(as_samples<T>(pixels).subspan(i), samples_, Histogram::is_exact_for(type_), NodataTest(nodata_),
                   channels_[i]);
    }
  });
}

void HistogramCounter::count_bytes(Bytes pixels) {
  size_t table = 0;
  for (const uint8_t sample : pixels.subspan(tables_.size() == 6 ? count_in_turn<6>(pixels, tables_.data()) : 0)) {
    ++tables_[table][sample];
    if (++table == tables_.size()) table = 0;
  }
}

std::vector<Histogram> HistogramCounter::finish() {
  for (size_t table = 0; table < tables_.size(); ++table) {
    if (table % samples_ >= channels_.size()) continue;
    if (nodata_) tables_[table].at(static_cast<size_t>(*nodata_)) = 0;
    Histogram::Page& page = channels_[table % samples_].page_of(0);
    for (size_t value = 0; value < page.size(); ++value) page[value] += tables_[table][value];
  }
  return std::move(channels_);
}

}  // namespace pixstat
