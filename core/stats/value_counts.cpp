#include "core/stats/value_counts.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "core/base/wire.hpp"

namespace pixstat::inline stats {
namespace {

constexpr int exact_exponent = -1075;
constexpr int max_exponent = 1024;
/// Of a double's 52 bits of fraction, at least 11 stay.
constexpr int max_dropped_bits = 41;
constexpr uint64_t sign_bit = uint64_t{1} << 63;

/// How many of a double's last bits lie below the step.
int bits_below(uint64_t bits, int exponent) {
  return exponent - exact_exponent - std::max(static_cast<int>(bits >> 52 & 0x7FF), 1);
}

uint64_t cut_to(uint64_t bits, int exponent) {
  const int dropped = std::clamp(bits_below(bits, exponent), 0, max_dropped_bits);
  bits = bits >> dropped << dropped;
  return bits == sign_bit ? 0 : bits;
}

bool is_stepped(uint64_t bits, int exponent) {
  return bits_below(bits, exponent) < max_dropped_bits;
}

}  // namespace

/// By the bits of the value.
struct ValueCounts::Table : boost::unordered_flat_map<uint64_t, uint64_t> {};

ValueCounts::ValueCounts(uint32_t max_values) : max_values_(max_values), exponent_(exact_exponent) {}
ValueCounts::ValueCounts(const ValueCounts& other)
    : max_values_(other.max_values_),
      exponent_(other.exponent_),
      stepped_values_(other.stepped_values_),
      table_(other.table_ ? std::make_unique<Table>(*other.table_) : nullptr) {}
ValueCounts::ValueCounts(ValueCounts&& other) noexcept = default;
ValueCounts::~ValueCounts() = default;

ValueCounts& ValueCounts::operator=(ValueCounts other) noexcept {
  max_values_ = other.max_values_;
  exponent_ = other.exponent_;
  stepped_values_ = other.stepped_values_;
  table_ = std::move(other.table_);
  return *this;
}

size_t ValueCounts::size() const {
  return table_ ? table_->size() : 0;
}

void ValueCounts::add(double value, uint64_t count) {
  if (!table_) table_ = std::make_unique<Table>();
  const uint64_t bits = cut_to(std::bit_cast<uint64_t>(value), exponent_);
  const auto [entry, is_new] = table_->try_emplace(bits, 0);
  entry->second += count;
  if (is_new && is_stepped(bits, exponent_) && ++stepped_values_ > max_values_) coarsen();
}

void ValueCounts::set_exponent(int exponent) {
  exponent_ = exponent;
  if (!table_) return;
  Table coarser;
  coarser.reserve(table_->size());
  for (const auto& [bits, count] : *table_) coarser[cut_to(bits, exponent)] += count;
  stepped_values_ = static_cast<size_t>(
      std::ranges::count_if(coarser, [&](const auto& entry) { return is_stepped(entry.first, exponent); }));
  *table_ = std::move(coarser);
}

void ValueCounts::coarsen() {
  if (exponent_ == exact_exponent) {
    // The first step may lie a thousand doublings away, so it is found by bisection.
    std::vector<uint64_t> all;
    for (const auto& [bits, count] : *table_) all.push_back(bits);
    std::ranges::sort(all);
    const auto is_too_fine = [&](int exponent) {
      size_t left = 0;
      for (size_t i = 0; i < all.size(); ++i) {
        const bool is_new = i == 0 || cut_to(all[i], exponent) != cut_to(all[i - 1], exponent);
        left += is_new && is_stepped(all[i], exponent) ? 1U : 0U;
      }
      return left > max_values_;
    };
    int low = exact_exponent;
    for (int high = max_exponent; high - low > 1;) {
      const int middle = low + (high - low) / 2;
      (is_too_fine(middle) ? low : high) = middle;
    }
    exponent_ = low;
  }
  while (stepped_values_ > max_values_) set_exponent(exponent_ + 1);
}

void ValueCounts::merge(const ValueCounts& other) {
  if (!other.table_) return;
  max_values_ = std::min(max_values_, other.max_values_);
  if (other.exponent_ > exponent_) set_exponent(other.exponent_);
  if (stepped_values_ > max_values_) coarsen();
  for (const auto& [bits, count] : *other.table_) add(std::bit_cast<double>(bits), count);
}

void ValueCounts::mark_as_rounded() {
  set_exponent(max_exponent);
}

std::vector<std::pair<double, uint64_t>> ValueCounts::counts() const {
  std::vector<std::pair<double, uint64_t>> counts;
  if (!table_) return counts;
  for (const auto& [bits, count] : *table_) counts.emplace_back(std::bit_cast<double>(bits), count);
  std::ranges::sort(counts);
  return counts;
}

double ValueCounts::error_at(double size) const {
  if (exponent_ == exact_exponent || !std::isnormal(size)) return 0;
  return std::ldexp(1.0, std::min(exponent_, std::ilogb(size) - (52 - max_dropped_bits)));
}

std::string ValueCounts::compressed() const {
  std::string bytes;
  if (!table_) return bytes;
  std::vector<std::pair<uint64_t, uint64_t>> entries(table_->begin(), table_->end());
  std::ranges::sort(entries);
  add_varint(bytes, max_values_);
  add_varint(bytes, static_cast<uint64_t>(exponent_ - exact_exponent));
  uint64_t previous = 0;
  for (const auto& [bits, count] : entries) {
    add_varint(bytes, bits - std::exchange(previous, bits));
    add_varint(bytes, count);
  }
  return bytes;
}

ValueCounts ValueCounts::from_compressed(std::string_view bytes) {
  if (bytes.empty()) return ValueCounts();
  const auto read = [&] { return take_varint(bytes); };
  ValueCounts values(static_cast<uint32_t>(std::clamp<uint64_t>(read(), 1, max_integer_values)));
  values.exponent_ += static_cast<int>(std::min<uint64_t>(read(), max_exponent - exact_exponent));
  for (uint64_t bits = 0; !bytes.empty();) {
    const auto value = std::bit_cast<double>(bits += read());
    if (!std::isfinite(value)) throw std::invalid_argument("it has a histogram of values that are not finite");
    values.add(value, read());
  }
  return values;
}

}  // namespace pixstat::inline stats
