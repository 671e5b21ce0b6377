// The segments are those of sections B.2.3 and B.2.4 of ITU-T T.81, and the order of scans is that of G.1.1.1.
#include "core/formats/images/fast_jpeg/scans.hpp"

#include <algorithm>
#include <numeric>

namespace pixstat::fast_jpeg {
namespace {

constexpr uint8_t define_huffman_tables = 0xC4;
constexpr uint8_t start_of_scan = 0xDA;
constexpr uint8_t define_restart_interval = 0xDD;
/// Encoders write up to about 15.
constexpr size_t max_scans = 64;
/// With it, no coefficient overflows 16 bits.
constexpr unsigned max_low_bit = 4;

Bytes take(Bytes& rest, size_t count) {
  if (count > rest.size()) throw Irregular();
  return std::exchange(rest, rest.subspan(count)).first(count);
}

class ScanReader {
 public:
  ScanReader(const Frame& frame, Progressive file, PlainStream& stream)
      : frame_(frame), file_(std::move(file)), stream_(stream) {
    for (auto& component : lowest_bits_) component.fill(no_bit);
  }

  std::vector<Scan> read() {
    std::vector<Scan> scans;
    for (Bytes marker; (marker = take(file_.data, 2))[0] == 0xFF && scans.size() <= max_scans;) {
      if (marker[1] == end_of_image && is_complete()) return scans;
      const size_t length = load_big_endian<uint16_t>(take(file_.data, 2).data());
      const Bytes segment = take(file_.data, length - 2);  // Too short a length wraps round.
      if (marker[1] == start_of_scan) {
        scans.push_back(read_scan(segment));
      } else if (marker[1] == define_huffman_tables) {
        read_tables(segment);
      } else if (marker[1] == define_restart_interval && segment.size() == 2) {
        file_.restart_interval = load_big_endian<uint16_t>(segment.data());
      } else {
        break;
      }
    }
    throw Irregular();
  }

 private:
  static constexpr uint8_t no_bit = 0xFF;

  /// Otherwise libjpeg-turbo would guess at what is missing.
  bool is_complete() const {
    return std::all_of(lowest_bits_.begin(), lowest_bits_.begin() + frame_.components(),
                       [](const auto& component) { return std::ranges::max(component) == 0; });
  }

  std::optional<HuffmanTable>& table_at(size_t sort, size_t number) {
    if (sort >= file_.huffman.size() || number >= file_.huffman[sort].size()) throw Irregular();
    return file_.huffman[sort][number];
  }

  void read_tables(Bytes segment) {
    while (!segment.empty()) {
      const uint8_t place = take(segment, 1)[0];
      HuffmanTable& table = table_at(place >> 4, place & 15).emplace();
      std::ranges::copy(take(segment, table.counts.size()), table.counts.begin());
      const size_t symbols = std::accumulate(table.counts.begin(), table.counts.end(), size_t{0});
      if (symbols > table.symbols.size()) throw Irregular();
      std::ranges::copy(take(segment, symbols), table.symbols.begin());
    }
  }

  static Band band_of(Bytes fields, size_t components) {
    const unsigned high_bit = fields[2] >> 4;
    const Band band{.first = fields[0], .last = fields[1], .low_bit = fields[2] & 15U, .refines = high_bit != 0};
    const bool has_valid_slots =
        band.first == 0 ? band.last == 0 : band.first <= band.last && band.last < block_slots && components == 1;
    if (!has_valid_slots || band.low_bit > max_low_bit || (band.refines && high_bit != band.low_bit + 1))
      throw Irregular();
    return band;
  }

  void note_bits(size_t component, const Band& band) {
    auto& lowest = lowest_bits_[component];
    if (band.first > 0 && lowest[0] == no_bit) throw Irregular();
    for (uint8_t& bit : std::span(lowest).subspan(band.first, band.last + 1 - band.first)) {
      if (bit != (band.refines ? band.low_bit + 1 : no_bit)) throw Irregular();
      bit = static_cast<uint8_t>(band.low_bit);
    }
  }

  Scan read_scan(Bytes header) {
    const size_t count = take(header, 1)[0];
    if (count == 0 || header.size() != 2 * count + 3) throw Irregular();
    Scan scan{.band = band_of(header.last(3), count)};
    const bool is_dc = scan.band.first == 0;
    const std::vector<int>& ids = file_.component_ids;
    std::vector<TableUse> tables;
    for (size_t i = 0; i < count; ++i) {
      const auto component = static_cast<size_t>(std::ranges::find(ids, header[2 * i]) - ids.begin());
      if (component == ids.size() || (i > 0 && component <= scan.components.back())) throw Irregular();
      scan.components.push_back(component);
      note_bits(component, scan.band);
      if (is_dc && scan.band.refines) continue;
      const auto& table = is_dc ? table_at(0, header[2 * i + 1] >> 4) : table_at(1, header[2 * i + 1] & 15);
      if (!table) throw Irregular();
      tables.push_back({&*table, is_dc ? Symbols::dc : scan.band.refines ? Symbols::refinement : Symbols::band});
    }
    scan.codes = tabulate_codes(tables);
    const auto [across, down] = blocks_of(frame_, scan.components[0]);
    scan.intervals = stream_.add_scan(file_.data, count > 1 ? frame_.mcus() : across * down, file_.restart_interval);
    return scan;
  }

  const Frame& frame_;
  /// As of the next segment.
  Progressive file_;
  PlainStream& stream_;
  /// For each slot of each component, the lowest bit that a scan has given.
  std::array<std::array<uint8_t, block_slots>, 3> lowest_bits_{};
};

}  // namespace

std::pair<size_t, size_t> blocks_of(const Frame& frame, size_t component) {
  if (component > 0) return {frame.mcus_across(), frame.mcus_down()};
  return {(frame.width + block_side - 1) / block_side, (frame.height + block_side - 1) / block_side};
}

std::vector<Scan> read_scans(const Frame& frame, const Progressive& file, PlainStream& stream) {
  return ScanReader(frame, file, stream).read();
}

}  // namespace pixstat::fast_jpeg
