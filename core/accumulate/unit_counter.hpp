#pragma once

#include <stop_token>

#include "core/accumulate/class_counter.hpp"
#include "core/accumulate/image_hasher.hpp"
#include "core/accumulate/slice_buffers.hpp"
#include "core/image/appearance_probe.hpp"
#include "core/image/pixel_sample.hpp"

namespace pixstat::inline accumulate {

/// Tells by a unit's header class whether its appearance is needed. An empty one says no.
using Probing = std::function<bool(const std::string& header_class)>;

/// Takes one unit from its decoder: converts each block's colours, and counts it or places it in a buffer. Nothing
/// reaches the totals unless `count` returns, so a damaged unit is never partly in.
class UnitCounter final : public UnitSink {
 public:
  UnitCounter(const CountOptions& options, Probing probing, const std::stop_token& stop)
      : options_(options), probing_(std::move(probing)), stop_(stop) {}

  /// Without a mask, every pixel counts. Throws BadImage.
  UnitStats count(Unit& unit, Mask mask = {}, LabelOdds odds = LabelOdds::never);

  void hold(uint64_t bytes) override { memory_.add(bytes); }
  void orient(const std::function<Orientation()>& read, bool always_turns) override;
  void decode_and_hash(const std::function<void()>& decode,
                       const std::function<void(const std::function<void()>&)>& hash) override;
  void note_filled(uint64_t filled, uint64_t samples) override;

  void begin(const ImageInfo& info) override;
  void reserve(uint64_t bytes) override { memory_.add_for_decoding(bytes); }
  void consume(const PixelBlock& block) override;
  bool takes_planes() const override;
  std::optional<Window> window() const override;
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override;
  void note(Note note) override;
  void poll() override;

 private:
  /// What one part of a unit has counted.
  struct Part;

  void merge(Part& part);
  bool needs_buffers() const { return options_.preprocessing.changes_size() || mask_; }
  bool is_clip() const { return info_.depth == 0; }
  bool looks_at_values() const;
  bool looks_at_alpha() const;
  bool uses_own_nodata(const std::vector<ChannelStats>& channels) const;
  Suspicions suspicions(const std::vector<ChannelStats>& channels);
  void make_buffers();
  /// None if it has buffers that no block has reached.
  std::optional<PixelCounter> take_counter();
  void count_block(const PixelBlock& block);
  void count_shown(const PixelBlock& block);

  const CountOptions& options_;
  Probing probing_;
  const std::stop_token& stop_;
  MemoryClaim memory_;
  Orientation orientation_;
  /// Null if every pixel counts.
  std::shared_ptr<Mask> mask_;
  LabelOdds odds_ = LabelOdds::never;
  bool is_part_ = false;

  /// As the file has it, whatever --nodata says.
  ImageInfo info_;
  std::vector<std::string> channel_names_;
  std::optional<Recolor> recolor_;
  // One of these two takes the pixels. A unit's parts share its buffers, but those of a clip have their own.
  std::optional<PixelCounter> counter_;
  std::shared_ptr<SliceBuffers> buffers_;
  std::unique_ptr<AppearanceProbe> probe_;
  std::unique_ptr<ImageHasher> hasher_;
  std::unique_ptr<ClassCounter> classes_;
  /// A unit's parts share it too.
  std::shared_ptr<PixelSample> sample_;
  Buffer shown_samples_;
  uint64_t samples_seen_ = 0;
  size_t slices_seen_ = 0;
  bool has_graded_alpha_ = false;
  uint64_t chunked_samples_ = 0;
  uint64_t filled_samples_ = 0;
  std::vector<Note> notes_;
};

}  // namespace pixstat::inline accumulate
