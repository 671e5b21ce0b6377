// A header is cards of 80 letters, "KEYWORD = value / comment", in blocks of 36.
#include "core/formats/volumes/fits_header.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/base/text.hpp"
#include "core/formats/volumes/detached.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t fits_card_bytes = 80;
constexpr size_t fits_block_bytes = 36 * fits_card_bytes;
constexpr uint64_t max_fits_axes = 999;

std::string_view value_in_card(std::string_view card) {
  const std::string_view value = trimmed(card.substr(9));
  return trimmed(value.starts_with('\'') ? value.substr(1, value.find('\'', 1) - 1) : value.substr(0, value.find('/')));
}

BadImage bad_card(std::string_view keyword) {
  return {ProblemKind::corrupt, fmt::format("its {} is missing or not valid", keyword)};
}

}  // namespace

FitsHeader::FitsHeader(const ByteSource& file, uint64_t start) : data_start_(start) {
  read_cards(file);
  constexpr std::array<double, 6> known_bits{8, 16, 32, 64, -32, -64};
  const double bits = number("BITPIX").value_or(0);
  if (std::ranges::count(known_bits, bits) == 0) throw bad_card("BITPIX");
  bits_ = static_cast<int>(bits);

  const uint64_t axes = count("NAXIS");
  if (axes > max_fits_axes) throw bad_card("NAXIS");
  for (uint64_t axis = 1; axis <= axes; ++axis) sizes_.push_back(count(fmt::format("NAXIS{}", axis)));
  if (sizes_.empty()) return;

  // Radio astronomy's random groups have a first size of 0, which does not count.
  const uint64_t values = product_of(std::span(sizes_).subspan(sizes_[0] == 0 && text("GROUPS") == "T" ? 1 : 0));
  const uint64_t group = std::min(values, UINT64_MAX / 2) + count("PCOUNT", 0);
  data_bytes_ = product_of(Shape{static_cast<uint64_t>(std::abs(bits_) / 8), count("GCOUNT", 1), group});
  if (data_bytes_ > file.size() - data_start_) {
    throw BadImage(ProblemKind::truncated, fmt::format("a header declares more data than the {} that follow it",
                                                       count_of(file.size() - data_start_, "byte")));
  }
}

void FitsHeader::read_cards(const ByteSource& file) {
  std::array<uint8_t, fits_block_bytes> block{};
  for (size_t size = 0; size < max_volume_header_bytes; size += block.size()) {
    if (file.read_at(data_start_, block) < block.size())
      throw BadImage(ProblemKind::truncated, "the file ends inside a header");
    data_start_ += block.size();
    for (size_t at = 0; at < block.size(); at += fits_card_bytes) {
      const std::string_view card = as_text(block).substr(at, fits_card_bytes);
      if (card.starts_with("END     ")) return;
      if (card[8] == '=') values_.emplace(trimmed(card.substr(0, 8)), value_in_card(card));
    }
  }
  throw BadImage(ProblemKind::too_large,
                 fmt::format("a header has no END within {} MiB", max_volume_header_bytes >> 20));
}

std::string_view FitsHeader::text(std::string_view keyword) const {
  const auto found = values_.find(keyword);
  return found != values_.end() ? found->second : std::string_view();
}

std::optional<double> FitsHeader::number(std::string_view keyword) const {
  std::string digits = lower_case(text(keyword));
  if (digits.empty()) return std::nullopt;
  if (digits.starts_with('+')) digits.erase(0, 1);
  std::ranges::replace(digits, 'd', 'e');  // Fortran's exponent.
  const auto value = parse_number<double>(digits);
  if (!value || !std::isfinite(*value)) throw bad_card(keyword);
  return value;
}

uint64_t FitsHeader::count(std::string_view keyword, std::optional<uint64_t> usual) const {
  const std::optional<double> value = number(keyword);
  if (!value && usual) return *usual;
  if (!value || *value < 0 || *value > 0x1p62 || *value != std::floor(*value)) throw bad_card(keyword);
  return static_cast<uint64_t>(*value);
}

uint64_t FitsHeader::end() const {
  return data_start_ + (data_bytes_ + fits_block_bytes - 1) / fits_block_bytes * fits_block_bytes;
}

}  // namespace pixstat::inline formats
