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
  fill_codes(codes.data() + codes.size() - count, count, invalid_code);
}

class CodeWriter {
 public:
  CodeWriter(std::vector<Code>& codes, uint16_t table_at, Symbols symbols)
      : codes_(codes), table_at_(table_at), symbols_(symbols) {}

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
    const bool is_dc = symbols_ == Symbols::dc;
    if (is_dc && run != 0) throw Irregular();
    if (size > (is_dc ? 11U : symbols_ == Symbols::refinement ? 1U : 10U)) return;
    if (!is_dc && size == 0 && run < 15) return write_end_of_blocks(code, length, run);

    Code entry{.length = static_cast<uint8_t>(length + size),
               .shift = static_cast<uint8_t>(64 - length - size),
               .advance = static_cast<uint8_t>(run + 1),
               .addend = (is_dc ? dc_bias : table_at_) - (code << size)};
    if (size == 0) return fill(code, length, entry);
    fill(code * 2 + 1, length + 1, entry);
    entry.addend -= (1U << size) - 1;  // A value that begins with 0 is negative.
    fill(code * 2, length + 1, entry);
  }

  /// The number of blocks has `size` bits after its leading 1.
  void write_end_of_blocks(unsigned code, unsigned length, unsigned size) {
    const bool is_baseline = symbols_ == Symbols::ac;
    if (is_baseline && size > 0) return;
    fill(code, length,
         {.length = static_cast<uint8_t>(length + size),
          .shift = static_cast<uint8_t>(64 - length - size),
          .to_end = last_slot,
          .advance = 1,
          .addend = (is_baseline ? table_at_ : 1U << size) - (code << size)});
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
  Symbols symbols_;
};

}  // namespace

std::vector<Code> tabulate_codes(std::span<const TableUse> tables) {
  std::vector<Code> codes;
  codes.reserve(2 * tables.size() << index_bits);
  append_invalid(codes, tables.size() << index_bits);
  for (size_t i = 0; i < tables.size(); ++i)
    CodeWriter(codes, static_cast<uint16_t>(i << index_bits), tables[i].symbols).write(*tables[i].table);
  return codes;
}

}  // namespace pixstat::fast_jpeg
