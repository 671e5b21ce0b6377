#include "core/formats/images/fast_jpeg/codes.hpp"

#include <cstring>

namespace pixstat::fast_jpeg {
namespace {

constexpr uint8_t last_slot = block_slots - 1;
constexpr Code invalid_code{.length = 1, .shift = 63, .to_end = last_slot, .advance = 2, .addend = 0};

/// g++ 12 compiles `fill_n` into a store for each member.
void fill_codes(Code* codes, size_t count, Code code) {
  const auto word = std::bit_cast<uint64_t>(code);
  for (size_t i = 0; i < count; ++i) std::memcpy(codes + i, &word, sizeof word);
}

void append_invalid(std::vector<Code>& codes, size_t count) {
  codes.resize(codes.size() + count);
  fill_codes(&codes[codes.size() - count], count, invalid_code);
}

class CodeWriter {
 public:
  CodeWriter(std::vector<Code>& codes, uint16_t table_at, bool is_dc)
      : codes_(codes), table_at_(table_at), is_dc_(is_dc) {}

  void write(const HuffmanTable& table) {
    size_t symbol = 0;
    unsigned code = 0;
    for (unsigned length = 1; length <= table.counts.size(); ++length, code *= 2) {
      const unsigned end = code + table.counts[length - 1];
      if (end >= 1U << length || symbol + (end - code) > table.symbols.size()) throw Irregular();
      for (; code < end; ++code) write_symbol(code, length, table.symbols[symbol++]);
    }
  }

 private:
  void write_symbol(unsigned code, unsigned length, uint8_t symbol) {
    const unsigned run = symbol >> 4;
    const unsigned size = symbol & 15;
    if (is_dc_ && run != 0) throw Irregular();
    const bool ends_block = !is_dc_ && symbol == 0;
    const bool is_valid = is_dc_ ? size <= 11 : size <= 10 && (size > 0 || run == 0 || run == 15);
    if (!is_valid) return;

    Code entry{.length = static_cast<uint8_t>(length + size),
               .shift = static_cast<uint8_t>(64 - length - size),
               .to_end = ends_block ? last_slot : uint8_t{0},
               .advance = static_cast<uint8_t>(run + 1),
               .addend = (is_dc_ ? dc_bias : table_at_) - (code << size)};
    if (size == 0) return fill(code, length, entry);
    fill(code * 2 + 1, length + 1, entry);
    entry.addend -= (1U << size) - 1;  // A value that begins with 0 is negative.
    fill(code * 2, length + 1, entry);
  }

  /// Sets every entry whose index begins with these bits.
  void fill(unsigned prefix, unsigned length, Code entry) {
    if (length <= index_bits) {
      const unsigned free_bits = index_bits - length;
      fill_codes(&codes_[table_at_ + (prefix << free_bits)], 1U << free_bits, entry);
      return;
    }
    const unsigned free_bits = index_bits + further_bits - length;
    const unsigned bits = prefix << free_bits;
    fill_codes(&codes_[further_table(bits >> further_bits) + bits % (1U << further_bits)], 1U << free_bits, entry);
  }

  size_t further_table(unsigned index) {
    if (codes_[table_at_ + index].length != Code::is_longer) {
      codes_[table_at_ + index] = {.length = Code::is_longer, .addend = static_cast<uint32_t>(codes_.size())};
      append_invalid(codes_, 1U << further_bits);
    }
    return codes_[table_at_ + index].addend;
  }

  std::vector<Code>& codes_;
  uint16_t table_at_;
  bool is_dc_;
};

}  // namespace

std::vector<Code> tabulate_codes(const Baseline& image) {
  const size_t tables = image.has_color ? 4 : 2;
  std::vector<Code> codes;
  codes.reserve(2 * tables << index_bits);
  append_invalid(codes, tables << index_bits);
  for (size_t component = 0; component < tables / 2; ++component) {
    CodeWriter(codes, dc_table_at(component), true).write(image.huffman[2 * component]);
    CodeWriter(codes, ac_table_at(component), false).write(image.huffman[2 * component + 1]);
  }
  return codes;
}

}  // namespace pixstat::fast_jpeg
