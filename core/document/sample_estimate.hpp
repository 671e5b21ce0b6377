#pragma once

#include "core/accumulate/kind_group.hpp"

namespace pixstat {

/// What --sample keeps. A first pass passes every image over, to learn which hashes are the smallest.
class Sample {
 public:
  /// Keeps at least the `wanted` smallest hashes.
  void pass_over(uint64_t hash, uint64_t wanted);
  void add(Kind kind, const KindTotals& image);
  void merge(const Sample& other);

  /// The largest of the wanted hashes.
  uint64_t threshold() const;
  /// `drawn` counts the images that were not passed over, used or not.
  Sampling estimate(const KindGroup& mix, const Document& document, uint64_t drawn) const;

  static auto fields(auto& self) { return std::tie(self.passed_over_, self.wanted_, self.hashes_, self.images_); }

 private:
  void trim();

  uint64_t passed_over_ = 0;
  uint64_t wanted_ = 0;
  std::vector<uint64_t> hashes_;
  /// Each image's channels, one after the other.
  std::map<Kind, std::vector<Moments>> images_;
};

}  // namespace pixstat
