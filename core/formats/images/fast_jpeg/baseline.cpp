// Restart markers give places where lanes can start. Without them, a lane starts at a guess, and at first decodes
// nonsense. But Huffman codes synchronize themselves, so it soon falls into step. That is never assumed: its
// coefficients are used only from a point where the true decoder has arrived at the same bit and the same slot of an
// MCU. If that never happens, the true decoder does the work itself.
#include <algorithm>

#include "core/formats/images/fast_jpeg/entropy.hpp"
#include "core/formats/images/fast_jpeg/intervals.hpp"
#include "core/formats/images/fast_jpeg/lanes.hpp"

namespace pixstat::fast_jpeg {
namespace {

/// Lanes are looked after between bursts of so many loads.
constexpr size_t burst_loads = 48;
constexpr size_t burst_symbols = burst_loads * symbols_per_load;
/// A lane's share of the stream holds about this many blocks, and there is room for a share that is far sparser.
constexpr size_t share_blocks = 2048;
constexpr size_t lane_blocks = 4 * share_blocks;
/// A shorter share would mostly be spent on falling into step.
constexpr uint64_t min_share_bits = 8 * uint64_t{1024};

struct Lane {
  /// The lane's part of the slots begins here. This and the next two are at the starts of MCUs.
  size_t home = 0;
  /// What lies before was consumed, or is nonsense.
  size_t pending = 0;
  /// Slots up to here hold their tables' positions, or values.
  size_t prepared = 0;
  Cursor cursor{};
  /// The lane stops soon after `goal`, and before the padding at `end`.
  uint64_t goal = 0;
  uint64_t end = 0;
  /// Where it stood after each burst.
  std::vector<Cursor> trail;
};

std::vector<Interval> only_scan(const Frame& frame, const Baseline& scan, PlainStream& stream) {
  Bytes rest = scan.data;
  std::vector<Interval> intervals = stream.add_scan(rest, frame.mcus(), scan.restart_interval);
  if (rest[1] != end_of_image) throw Irregular();
  return intervals;
}

/// Most datasets have the same tables in every file, and making them takes as long as decoding a small one.
std::shared_ptr<const std::vector<Code>> codes_of(const Frame& frame, const Baseline& scan) {
  thread_local std::pair<bool, decltype(scan.huffman)> last_tables;
  thread_local std::shared_ptr<const std::vector<Code>> last_codes;
  if (!last_codes || last_tables.first != frame.has_color || last_tables.second != scan.huffman) {
    const auto& [luma_dc, luma_ac, chroma_dc, chroma_ac] = scan.huffman;
    const std::array tables{TableUse{&luma_dc, Symbols::dc}, TableUse{&luma_ac, Symbols::ac},
                            TableUse{&chroma_dc, Symbols::dc}, TableUse{&chroma_ac, Symbols::ac}};
    last_codes = std::make_shared<std::vector<Code>>(tabulate_codes(std::span(tables).first(frame.has_color ? 4 : 2)));
    last_tables = {frame.has_color, scan.huffman};
  }
  return last_codes;
}

class BaselineDecoder {
 public:
  BaselineDecoder(const Frame& frame, const Baseline& scan, RowBuilder& rows)
      : frame_(frame),
        rows_(rows),
        stream_(scan.data.size()),
        intervals_(only_scan(frame, scan, stream_)),
        codes_(codes_of(frame, scan)),
        mcu_slots_(frame.mcu_blocks() * block_slots),
        lane_mcus_(std::min(lane_blocks / frame.mcu_blocks(), intervals_[0].mcus + 1)) {
    for (size_t block = 0; block < frame.mcu_blocks(); ++block) {
      blank_mcu_.push_back(dc_table_at(frame.component_of(block)));
      blank_mcu_.resize((block + 1) * block_slots, ac_table_at(frame.component_of(block)));
    }
    const size_t lane_slots = (lane_mcus_ + burst_symbols / frame.mcu_blocks() + 4) * mcu_slots_;
    for (size_t i = 0; i < max_lanes; ++i) lanes_[i].home = i * lane_slots;
    slots_.resize(max_lanes * lane_slots * sizeof(uint16_t));
    workspace_ = {stream_.data(), codes_->data(), reinterpret_cast<uint16_t*>(slots_.data())};
  }

  void decode() {
    for (std::span<const Interval> rest = intervals_; !rest.empty();) {
      const size_t count = rest[0].mcus < lane_mcus_ ? std::min(max_lanes, rest.size()) : 1;
      count > 1 ? decode_side_by_side(rest.first(count)) : decode_by_guessing(rest[0]);
      rest = rest.subspan(count);
    }
  }

 private:
  void decode_side_by_side(std::span<const Interval> intervals) {
    for (size_t i = 0; i < intervals.size(); ++i) start(lanes_[i], intervals[i].begin, intervals[i].end, intervals[i]);
    run(intervals.size());
    for (size_t i = 0; i < intervals.size(); ++i) {
      begin_interval(intervals[i]);
      finish_interval(lanes_[i]);
    }
  }

  /// The first lane is always the true decoder.
  void decode_by_guessing(const Interval& interval) {
    Lane& head = lanes_[0];
    begin_interval(interval);
    start(head, interval.begin, interval.begin, interval);
    const uint64_t usual_share = std::max(
        min_share_bits, (interval.end - interval.begin) * share_blocks / (interval.mcus * frame_.mcu_blocks()));
    while (head.cursor.bit + min_share_bits <= interval.end) {
      const uint64_t left = interval.end - head.cursor.bit;
      const size_t count = std::min(max_lanes, left / min_share_bits);
      const uint64_t share = left / count / (left / (count * usual_share) + 1);
      head.goal = head.cursor.bit + share;
      for (size_t i = 1; i < count; ++i) start(lanes_[i], lanes_[i - 1].goal, lanes_[i - 1].goal + share, interval);
      run(count);
      for (size_t i = 1; i < count; ++i) catch_up(head, lanes_[i]);
      make_room(head);
    }
    finish_interval(head);
  }

  static void start(Lane& lane, uint64_t bit, uint64_t goal, const Interval& interval) {
    lane.pending = lane.prepared = lane.home;
    lane.cursor = {bit, lane.home};
    lane.goal = goal;
    lane.end = interval.end;
    lane.trail.clear();
  }

  bool is_full(const Lane& lane) const { return lane.cursor.slot >= lane.home + lane_mcus_ * mcu_slots_; }

  /// For all that so many symbols could reach.
  void prepare(Lane& lane, size_t symbols) {
    for (const size_t end = lane.cursor.slot + (symbols + 1) * block_slots; lane.prepared < end;) {
      std::ranges::copy(blank_mcu_, workspace_.slots + lane.prepared);
      lane.prepared += mcu_slots_;
    }
  }

  /// Until each of the first lanes is at its goal, near its end or full.
  void run(size_t count) {
    for (;;) {
      std::array<Lane*, max_lanes> running{};
      std::array<Cursor, max_lanes> cursors{};
      size_t size = 0;
      size_t loads = burst_loads;
      for (Lane& lane : std::span(lanes_).first(count)) {
        const uint64_t before_padding = lane.end - std::min(lane.end, lane.cursor.bit + 8);
        const size_t safe_loads = before_padding / (max_symbol_bits * symbols_per_load);
        if (safe_loads == 0 || lane.cursor.bit >= lane.goal || is_full(lane)) continue;
        loads = std::min(loads, safe_loads);
        cursors[size] = lane.cursor;
        running[size++] = &lane;
      }
      if (size == 0) return;
      for (size_t i = 0; i < size; ++i) prepare(*running[i], loads * symbols_per_load);
      advance_together(workspace_, std::span(cursors).first(size), loads);
      for (size_t i = 0; i < size; ++i) running[i]->trail.push_back(running[i]->cursor = cursors[i]);
    }
  }

  /// Takes the true decoder towards a bit, but not past the interval's last slot.
  void walk(Lane& lane, uint64_t bit) {
    constexpr size_t stride_blocks = 32;
    if (is_full(lane)) make_room(lane);
    if (lane.cursor.slot >= last_slot(lane)) throw Irregular();
    const size_t slots = std::min(stride_blocks * block_slots, last_slot(lane) - lane.cursor.slot);
    prepare(lane, slots / block_slots + 1);
    advance_alone(workspace_, lane.cursor, {bit, lane.cursor.slot + slots});
  }

  /// If `head` meets the trail of `guess`, the two change places.
  void catch_up(Lane& head, Lane& guess) {
    for (const Cursor mark : guess.trail) {
      while (head.cursor.bit < mark.bit) walk(head, mark.bit);
      if (head.cursor.bit != mark.bit || head.cursor.slot % mcu_slots_ != mark.slot % mcu_slots_) continue;
      const std::span rest = consume_all_but_last(head);
      guess.pending = mark.slot - rest.size();
      std::ranges::copy(rest, workspace_.slots + guess.pending);
      return std::swap(head, guess);
    }
  }

  void make_room(Lane& lane) {
    const std::span rest = consume_all_but_last(lane);
    lane.trail.clear();
    if (lane.pending == lane.home) return;
    std::ranges::copy(blank_mcu_, workspace_.slots + lane.home);
    std::ranges::copy(rest, workspace_.slots + lane.home);
    lane.pending = lane.home;
    lane.prepared = lane.home + mcu_slots_;
    lane.cursor.slot = lane.home + rest.size();
  }

  void begin_interval(const Interval& interval) {
    mcus_left_ = interval.mcus;
    predictions_ = {};
  }

  size_t last_slot(const Lane& lane) const { return lane.pending + mcus_left_ * mcu_slots_; }

  void finish_interval(Lane& lane) {
    while (lane.cursor.slot < last_slot(lane) && lane.cursor.bit < lane.end) walk(lane, lane.end);
    if (lane.cursor.slot != last_slot(lane) || lane.cursor.bit > lane.end || lane.cursor.bit + 8 <= lane.end)
      throw Irregular();
    consume(lane, mcus_left_);
  }

  /// A block is known to be regular only once the next has begun. Returns the slots of the MCU that is kept.
  std::span<const uint16_t> consume_all_but_last(Lane& lane) {
    const size_t mcus = (lane.cursor.slot - lane.pending - 1) / mcu_slots_;
    if (mcus >= mcus_left_ || workspace_.slots[lane.pending + mcus * mcu_slots_] < least_stored_dc) throw Irregular();
    consume(lane, mcus);
    return {workspace_.slots + lane.pending, lane.cursor.slot - lane.pending};
  }

  void consume(Lane& lane, size_t mcus) {
    uint16_t* const slots = workspace_.slots + lane.pending;
    const size_t blocks = mcus * frame_.mcu_blocks();
    const size_t luma_blocks = frame_.luma_blocks();
    const bool has_color = frame_.has_color;
    auto [luma, blue, red] = predictions_;
    bool is_regular = true;
    const auto resolve_dc = [&](size_t block, size_t component, uint16_t& prediction) {
      uint16_t& dc = slots[block * block_slots];
      is_regular &= dc >= least_stored_dc;
      prediction = static_cast<uint16_t>(prediction + dc - dc_bias);
      dc = static_cast<uint16_t>(prediction + ac_table_at(component));
    };
    for (size_t block = 0; block < blocks;) {
      for (size_t i = 0; i < luma_blocks; ++i) resolve_dc(block++, 0, luma);
      if (!has_color) continue;
      resolve_dc(block++, 1, blue);
      resolve_dc(block++, 2, red);
    }
    if (!is_regular) throw Irregular();
    predictions_ = {luma, blue, red};
    rows_.add(slots, mcus, {ac_table_at(0), ac_table_at(1), ac_table_at(2)});
    lane.pending += mcus * mcu_slots_;
    mcus_left_ -= mcus;
  }

  const Frame& frame_;
  RowBuilder& rows_;
  PlainStream stream_;
  std::vector<Interval> intervals_;
  std::shared_ptr<const std::vector<Code>> codes_;
  size_t mcu_slots_;
  size_t lane_mcus_;
  std::vector<uint16_t> blank_mcu_;
  Buffer slots_;
  Workspace workspace_{};
  std::array<Lane, max_lanes> lanes_;

  size_t mcus_left_ = 0;
  std::array<uint16_t, 3> predictions_{};
};

}  // namespace

void decode_entropy(const Frame& frame, const Baseline& scan, RowBuilder& rows) {
  BaselineDecoder(frame, scan, rows).decode();
}

}  // namespace pixstat::fast_jpeg
