// A block depends only on the same block in earlier scans. So each scan keeps a cursor of its own, and all take one
// strip of the image in turn: the coefficients stay in the CPU's cache, where libjpeg holds those of the whole image.
#include <algorithm>

#include "core/formats/images/fast_jpeg/bands.hpp"
#include "core/formats/images/fast_jpeg/entropy.hpp"

namespace pixstat::fast_jpeg {
namespace {

/// Enough that a scan's tables pay for their way into the cache.
constexpr size_t strip_blocks = 1024;

class ScanDecoder {
 public:
  ScanDecoder(const Frame& frame, Scan scan, size_t strip_rows) : scan_(std::move(scan)) {
    if (scan_.components.size() > 1) {
      order_by_mcus(frame, strip_rows);
    } else {
      order_by_rows(frame, strip_rows);
    }
  }

  void decode(const uint8_t* stream, Strip strip) {
    for (std::span<const ScannedBlock> rest = order_; !rest.empty() && interval_ < scan_.intervals.size();) {
      const Interval& interval = scan_.intervals[interval_];
      if (blocks_left_ == 0) {
        blocks_left_ = interval.mcus * mcu_blocks_;
        cursor_ = {.bit = interval.begin, .end = interval.end};
      }
      const size_t count = std::min(rest.size(), blocks_left_);
      decode_band(scan_, stream, cursor_, rest.first(count), strip);
      rest = rest.subspan(count);
      if ((blocks_left_ -= count) > 0) return;
      if (!interval.ends_at(cursor_.bit) || cursor_.empty_blocks > 0) throw Irregular();
      ++interval_;
    }
  }

 private:
  void order_by_mcus(const Frame& frame, size_t strip_rows) {
    for (size_t block = 0; block < frame.mcu_blocks(); ++block) {
      const auto own = std::ranges::find(scan_.components, frame.component_of(block));
      if (own != scan_.components.end()) add_block(block, static_cast<size_t>(own - scan_.components.begin()));
    }
    mcu_blocks_ = order_.size();
    order_.reserve(strip_rows * frame.mcus_across() * mcu_blocks_);
    for (size_t i = 0; i + mcu_blocks_ < strip_rows * frame.mcus_across() * mcu_blocks_; ++i)
      add_block(order_[i].index + frame.mcu_blocks(), order_[i].table);
  }

  void order_by_rows(const Frame& frame, size_t strip_rows) {
    const size_t component = scan_.components[0];
    // These are 1 where an MCU has two blocks that way, and otherwise 0.
    const size_t x_bit = component == 0 ? frame.luma_across - 1 : 0;
    const size_t y_bit = component == 0 ? frame.luma_down - 1 : 0;
    const size_t first = component == 0 ? 0 : frame.luma_blocks() + component - 1;
    const size_t across = blocks_of(frame, component).first;
    const size_t mcu_blocks = frame.mcu_blocks();
    order_.reserve(across * (strip_rows << y_bit));
    for (size_t y = 0; y < strip_rows << y_bit; ++y) {
      const size_t row = (y >> y_bit) * frame.mcus_across() * mcu_blocks + (y & y_bit) * frame.luma_across + first;
      for (size_t x = 0; x < across; ++x) add_block(row + (x >> x_bit) * mcu_blocks + (x & x_bit), 0);
    }
  }

  void add_block(size_t index, size_t table) {
    order_.push_back({static_cast<uint32_t>(index), static_cast<uint32_t>(table)});
  }

  Scan scan_;
  /// The scan's blocks in a strip. The last strip may have only the first of them.
  std::vector<ScannedBlock> order_;
  size_t mcu_blocks_ = 1;

  size_t interval_ = 0;
  size_t blocks_left_ = 0;
  ScanCursor cursor_;
};

}  // namespace

void decode_entropy(const Frame& frame, const Progressive& scans, RowBuilder& rows) {
  const size_t row_blocks = frame.mcus_across() * frame.mcu_blocks();
  const size_t strip_rows = std::clamp<size_t>(strip_blocks / row_blocks, 1, frame.mcus_down());
  PlainStream stream(scans.data.size());
  std::vector<ScanDecoder> decoders;
  for (Scan& scan : read_scans(frame, scans, stream)) decoders.emplace_back(frame, std::move(scan), strip_rows);

  std::vector<int16_t> slots;
  std::vector<uint64_t> nonzero;
  for (size_t row = 0; row < frame.mcus_down(); row += strip_rows) {
    slots.assign((strip_rows * row_blocks + 1) * block_slots, 0);
    nonzero.assign(strip_rows * row_blocks, 0);
    for (ScanDecoder& decoder : decoders) decoder.decode(stream.data(), {slots.data(), nonzero.data()});
    rows.add(reinterpret_cast<const uint16_t*>(slots.data()),
             std::min(strip_rows, frame.mcus_down() - row) * frame.mcus_across(), {});
  }
}

}  // namespace pixstat::fast_jpeg
