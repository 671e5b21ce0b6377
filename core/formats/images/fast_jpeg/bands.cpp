// The four sorts of scan are those of section G.1.2 of ITU-T T.81.
// This is scalar code. Highway only compiles it again, with the bit instructions of later processors.
#include "core/formats/images/fast_jpeg/bands.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/simd.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/formats/images/fast_jpeg/bands.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pixstat::fast_jpeg::HWY_NAMESPACE {

/// Between calls it holds at least `index_bits`, so a table's load need not wait for the stream's.
class BitReader {
 public:
  /// What `append` takes after a symbol of a refinement, without another load.
  static constexpr unsigned spare_bits = 56 - 17 - index_bits;

  HWY_INLINE BitReader(const uint8_t* stream, uint64_t bit) : stream_(stream), next_(stream + bit / 8) {
    refill();
    skip(bit % 8);
  }

  HWY_INLINE uint64_t position() const { return static_cast<uint64_t>(next_ - stream_) * 8 - count_; }

  HWY_INLINE void refill() {
    uint64_t word = 0;
    std::memcpy(&word, next_, sizeof word);
    bits_ |= __builtin_bswap64(word) >> count_;
    next_ += (63 - count_) / 8;
    count_ |= 56;
  }

  /// Returns the next symbol of the table at `table`, and sets its value.
  HWY_INLINE const Code& read(const Code* codes, size_t table, uint16_t& value) {
    const Code* code = &codes[table + (bits_ >> (64 - index_bits))];
    refill();
    if (HWY_UNLIKELY(code->length == Code::is_longer)) code = &codes[code->further_index(bits_)];
    value = code->value_in(bits_);
    skip(code->length);
    return *code;
  }

  /// Shifts `count` bits, which may be none, into the low end of `word`.
  HWY_INLINE void append(uint64_t& word, unsigned count) {
    for (; HWY_UNLIKELY(count > spare_bits); count -= spare_bits) {
      append_held(word, spare_bits);
      refill();
    }
    append_held(word, count);
  }

 private:
  HWY_INLINE void append_held(uint64_t& word, unsigned count) {
    word = word << count | bits_ >> 1 >> (63 - count);
    skip(count);
  }

  HWY_INLINE void skip(unsigned count) {
    bits_ <<= count;
    count_ -= count;
  }

  const uint8_t* stream_;
  const uint8_t* next_;
  uint64_t bits_ = 0;
  unsigned count_ = 0;
};

/// Calls `decode` for each block, which may read no further than the stream's slack.
template <class Decode>
HWY_INLINE void for_blocks(const uint8_t* stream, ScanCursor& cursor, std::span<const ScannedBlock> blocks,
                           Decode decode) {
  BitReader reader(stream, cursor.bit);
  const uint64_t end = cursor.end;
  for (const ScannedBlock block : blocks) {
    decode(reader, block);
    if (reader.position() > end) throw Irregular();
  }
  cursor.bit = reader.position();
}

HWY_INLINE void add_dc(BitReader& reader, const Code* codes, size_t table, unsigned low_bit, int& prediction,
                       int16_t* slots) {
  uint16_t value = 0;
  const Code& code = reader.read(codes, table << index_bits, value);
  prediction += value - dc_bias;
  if (code.to_end != 0 || prediction != static_cast<int16_t>(prediction)) throw Irregular();
  slots[0] = static_cast<int16_t>(prediction << low_bit);
}

HWY_INLINE void refine_dc(BitReader& reader, unsigned low_bit, int16_t* slots) {
  uint64_t bit = 0;
  reader.refill();
  reader.append(bit, 1);
  slots[0] = static_cast<int16_t>(slots[0] | static_cast<int>(bit << low_bit));
}

/// For a code that ends its block: how many of the next blocks it ends too.
HWY_INLINE size_t further_blocks(const Code& code, uint16_t value) {
  if (code.advance != 1) throw Irregular();
  return value - 1U;
}

/// Returns how many of the next blocks have no symbols.
HWY_INLINE size_t add_ac(BitReader& reader, const Code* codes, Band band, int16_t* slots, uint64_t& nonzero) {
  unsigned slot = band.first - 1;
  do {
    uint16_t value = 0;
    const Code& code = reader.read(codes, 0, value);
    if (code.to_end != 0) return further_blocks(code, value);
    slot += code.advance;
    slots[slot] = static_cast<int16_t>(value << band.low_bit);
    nonzero |= static_cast<uint64_t>(value != 0) << slot % block_slots;
  } while (slot < band.last);
  if (slot > band.last) throw Irregular();
  return 0;
}

/// The positions of a byte's set bits, one in each byte from the lowest on.
constexpr std::array<uint64_t, 256> set_bits = [] {
  std::array<uint64_t, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    for (uint64_t bit = 8; bit-- > 0;) table[byte] = (byte >> bit & 1) != 0 ? table[byte] << 8 | bit : table[byte];
  }
  return table;
}();

/// Returns how many there are.
HWY_INLINE unsigned list_set_bits(uint64_t word, std::array<uint8_t, block_slots + 8>& positions) {
  unsigned count = 0;
#pragma GCC unroll 8
  for (uint64_t first = 0; first < block_slots; first += 8) {
    const auto byte = static_cast<uint8_t>(word >> first);
    const uint64_t found = set_bits[byte] + first * 0x0101010101010101;
    std::memcpy(&positions[count], &found, sizeof found);
    count += static_cast<unsigned>(__builtin_popcount(byte));
  }
  return count;
}

/// A refinement's runs count only the slots that are still 0, and each other slot that a run passes has one bit in the
/// stream. With a list of the former, a symbol needs no loop over slots: it only collects those bits.
class Refinement {
 public:
  HWY_INLINE Refinement(Band band, int16_t* slots, uint64_t nonzero)
      : band_(band),
        slots_(slots),
        in_band_((~uint64_t{0} << band.first) & (~uint64_t{0} >> (block_slots - 1 - band.last))),
        known_(nonzero & in_band_) {}

  /// As `add_ac`.
  HWY_INLINE size_t read_symbols(BitReader& reader, const Code* codes, uint64_t& nonzero) {
    std::array<uint8_t, block_slots + 8> zeros;
    const unsigned zero_count = list_set_bits(~known_ & in_band_, zeros);
    for (unsigned zeros_passed = 0, slot = 0; slot < band_.last;) {
      uint16_t value = 0;
      const Code& code = reader.read(codes, 0, value);
      if (code.to_end != 0) return further_blocks(code, value);
      if ((zeros_passed += code.advance) > zero_count) throw Irregular();
      slot = zeros[zeros_passed - 1];
      collect_up_to(reader, slot + 1 - band_.first - zeros_passed);
      slots_[slot] = static_cast<int16_t>(value << band_.low_bit);
      nonzero |= uint64_t{value & 1U} << slot;
    }
    return 0;
  }

  /// Each bit that is set moves its coefficient away from 0.
  HWY_INLINE void finish(BitReader& reader) {
    if (known_ == 0) return;
    reader.refill();
    collect_up_to(reader, static_cast<unsigned>(__builtin_popcountll(known_)));
    for (uint64_t bits = corrections_ << (64 - collected_); known_ != 0; known_ &= known_ - 1, bits <<= 1) {
      int16_t& value = slots_[__builtin_ctzll(known_)];
      value = static_cast<int16_t>(value + (value >> 15 | 1) * static_cast<int>(bits >> 63 << band_.low_bit));
    }
  }

 private:
  HWY_INLINE void collect_up_to(BitReader& reader, unsigned count) {
    reader.append(corrections_, count - collected_);
    collected_ = count;
  }

  Band band_;
  int16_t* slots_;
  uint64_t in_band_;
  /// The band's slots that were not 0 before this scan.
  uint64_t known_;
  /// The bits of the first `collected_` of those.
  uint64_t corrections_ = 0;
  unsigned collected_ = 0;
};

void decode_band(const Scan& scan, const uint8_t* stream, ScanCursor& cursor, std::span<const ScannedBlock> blocks,
                 Strip strip) {
  const Band band = scan.band;
  const Code* const codes = scan.codes.data();
  const auto slots_of = [=](ScannedBlock block) { return strip.slots + size_t{block.index} * block_slots; };
  size_t empty_blocks = cursor.empty_blocks;
  if (band.first == 0 && band.refines) {
    for_blocks(stream, cursor, blocks, [&](BitReader& reader, ScannedBlock block) HWY_ATTR {
      refine_dc(reader, band.low_bit, slots_of(block));
    });
  } else if (band.first == 0) {
    for_blocks(stream, cursor, blocks, [&](BitReader& reader, ScannedBlock block) HWY_ATTR {
      add_dc(reader, codes, block.table, band.low_bit, cursor.predictions[block.table], slots_of(block));
    });
  } else if (band.refines) {
    for_blocks(stream, cursor, blocks, [&](BitReader& reader, ScannedBlock block) HWY_ATTR {
      uint64_t nonzero = strip.nonzero[block.index];
      Refinement refinement(band, slots_of(block), nonzero);
      empty_blocks = empty_blocks > 0 ? empty_blocks - 1 : refinement.read_symbols(reader, codes, nonzero);
      refinement.finish(reader);
      strip.nonzero[block.index] = nonzero;
    });
  } else {
    for_blocks(stream, cursor, blocks, [&](BitReader& reader, ScannedBlock block) HWY_ATTR {
      uint64_t nonzero = strip.nonzero[block.index];
      empty_blocks = empty_blocks > 0 ? empty_blocks - 1 : add_ac(reader, codes, band, slots_of(block), nonzero);
      strip.nonzero[block.index] = nonzero;
    });
  }
  cursor.empty_blocks = empty_blocks;
}

}  // namespace pixstat::fast_jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixstat::fast_jpeg {

void decode_band(const Scan& scan, const uint8_t* stream, ScanCursor& cursor, std::span<const ScannedBlock> blocks,
                 Strip strip) {
  PIXSTAT_SIMD(decode_band)(scan, stream, cursor, blocks, strip);
}

}  // namespace pixstat::fast_jpeg
#endif
